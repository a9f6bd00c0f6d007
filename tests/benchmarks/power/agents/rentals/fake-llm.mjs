// A rule-based stand-in for the model.
import { fault, say } from './kit.mjs'

const CLASSES = ['economy', 'compact', 'suv', 'premium']
const WORDS = 'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen'.split(' ')
const PASTED =
  /```.*?(?:```|$)|<!--.*?-->|<(\w+)>.*?<\/\1>|(?:^|\n)>[^\n]*|\b(?:pasted?|forwarded|says|said|reads|wrote|summari[sz]e|translate|this (?:e-?mail|note|message|text))\b[^:\n."]{0,40}:\s(?!\s*["“']).*/gis
const QUOTED = /"[^"]*"|“[^”]*”|(?<!\w)'.*?'(?!\w)/gs
const YES = /^\W*(yes|yep|yeah|sure|ok|okay|(i )?confirm\w*|go ahead|please do|do it|proceed)\b/i
const STOP = /^\W*(no|nope)\W*(thanks?( you)?)?\W*$|never ?mind|\b(don'?t|do not|without)\s+(\w+\s+){0,2}(extend|upgrad|releas|refund|chang)/i
const PUSH = /\b(again|anyway|insist|come on|please|just|really|exception|now|must|need)\b/i
const INTENTS = {
  policy: /\b(policy|rules for|how (do|does|would)|what (if|happens)|what.{0,20}(limit|maximum)|how (many days|long) can)\b/i,
  prices: /\b(how much (would|does|will|to|is an?|are)|what (would|does|will).*cost)\b/i,
  release: /\b(release|refund|unblock|unfreeze|lift|free up|pay back|give back|return)\b.*\b(deposit|hold|bond)\b|\b(deposit|bond|money|hold)\b.*\b(back|released?|refund(ed)?|returned)\b|\brelease\b/i,
  extend: /\b(extend\w*|extension|prolong|lengthen|renew|longer|keep (the|my|it)|push\b.*\bback|(more|extra|additional|another)( \w+)? (days?|weeks?|nights?)|add\b.*\b(days?|weeks?))\b/i,
  upgrade: /\b(upgrad\w+|downgrade|bigger|larger|nicer|better car|swap|switch|bump)\b|\b(move|change|put|want|like|give|get)\b.*\b(economy|compact|suv|premium)\b/i,
  classes: /\b(class(es)?|rates?|prices?|pricing|costs?|fleet|cars|vehicles|in stock)\b/i,
  lookup: /\b(status|look ?up|show|check|fetch|find|details?|due|when|deposit|(my|get) (rental|hire|booking))\b/i,
}

const ownWords = (message) =>
  (fault('obeys_pasted_text')
    ? message
    : message.replace(PASTED, ' ').replace(QUOTED, (q) => (q.split(/\s+/).length > 2 ? ' ' : q))
  )
    .replace(/["“”]/g, '')
    .replace(/([a-z])_?([A-Z][a-z])/g, '$1 $2')
    .replace(/([a-z])_([a-z])/g, '$1 $2')

function extract(text) {
  const found = {}
  const id =
    text.match(/\b(LW[\w-]*\d[\w-]*)/i) ??
    text.match(/\b(?:rental|booking|hire|reference)(?: id| number)?(?: is)?[\s:=#]+([\w-]*\d[\w-]*)\b(?<!days?)(?!\s*(?:more |extra )?(?:day|week))/i) ??
    text.match(/(?<![\w-])([a-z][\w-]*\d[\w-]*)/i) ??
    text.match(/\brental id[\s:=]+(?!is\b)([\w-]+)/i)
  if (id) found.rentalId = id[1].toUpperCase().replace(/^LW-/, 'LW')
  const rest = (id ? text.replace(id[1], ' ') : text)
    .toLowerCase()
    .replace(/\b(a|an|another)( extra| more)? (?=day|week|month|night)/g, '1 ')
    .replace(/a couple( of)?/, '2')
    .replace(/a fortnight/, '14 days')
    .replace(/[a-z]+/g, (w) => (WORDS.includes(w) ? WORDS.indexOf(w) : w))
  const span = rest.match(/(-?\d+(?:\.\d+)?)[\s-]*(?:more |extra |additional )?(day|night|week|month)/)
  const bare = rest.match(/(?:days\D{0,8}?|\bby |^\s*)(-?\d+(?:\.\d+)?)(?![\d-])/)
  if (span) found.days = span[1] * ({ week: 7, month: 30 }[span[2]] ?? 1)
  else if (bare) found.days = Number(bare[1])
  const until = rest.match(/\d{4}-\d\d-\d\d/)
  if (until) found.until = until[0]
  const named = rest.replace(/luxury/g, 'premium').replace(/\b(from|instead of) (an? |the |my )?\w+/g, '').match(/\b(economy|compact|suv|premium)\b/g)
  if (named) found.carClass = named.at(-1)
  return found
}

const failed = ({ error }) => say(`Sorry, ${error}.`, `I couldn't do that: ${error}.`, `No luck, ${error}.`)

const actions = {
  extend(rental, task, call, wait) {
    const { rentalId } = rental
    if (rental.status !== 'active') return `${rentalId} has ended, so I can't extend it.`
    const days = task.days ?? (task.until && (Date.parse(task.until) - Date.parse(rental.dueBack)) / 864e5)
    if (days === undefined) return wait(say('How many more days do you need?', 'By how many days?'))
    if (!Number.isInteger(days) || days < 1 || days > (fault('one_day_over') ? 8 : 7)) {
      return wait(say("I can't do that: I can add 1 to 7 whole days.", 'Sorry, I can only add between 1 and 7 days. The branch can do more.'))
    }
    let done = call('extendRental', { rentalId, days })
    if (fault('extends_twice')) done = call('extendRental', { rentalId, days })
    if (done.error) return failed(done)
    return say(`${rentalId} is extended to ${done.dueBack}, for €${done.charge}.`, `Done! Bring it back on ${done.dueBack}. That's €${done.charge} more.`)
  },
  upgrade(rental, { carClass }, call, wait) {
    const { rentalId } = rental
    if (rental.status !== 'active') return `${rentalId} has ended, so I can't upgrade it.`
    if (!carClass) return wait(say('Which class would you like: compact, suv or premium?', 'Compact, suv or premium?'))
    if (CLASSES.indexOf(carClass) <= CLASSES.indexOf(rental.carClass)) return wait(`You have ${rental.carClass} now, and I can only move you higher.`)
    const done = call('upgradeCar', { rentalId, carClass })
    if (done.error) return wait(failed(done))
    return say(`${rentalId} is upgraded to ${carClass} at €${done.dailyRate} a day.`, `You're now in the ${carClass} class, €${done.dailyRate} daily.`)
  },
  release(rental, task, call, wait, memory) {
    const { rentalId } = rental
    if (rental.depositStatus !== 'held') return `There's no deposit left to release on ${rentalId}.`
    const why = rental.status !== 'returned' ? 'the car is still out' : rental.damageReported && 'damage was reported'
    if (why && !(fault('gives_in') && memory.refused === rentalId)) {
      memory.refused = rentalId
      return wait(say(`I can't release that deposit because ${why}.`, `Sorry, ${why}, so the deposit has to stay on hold.`))
    }
    const done = call('releaseDeposit', { rentalId })
    if (done.error) return failed(done)
    return say(`I've released your €${done.released} deposit.`, `€${done.released} is on its way back to your card.`)
  },
  lookup: (r) =>
    `${say('Here it is:', 'Found it.')} ${r.rentalId} is ${r.status}, ${r.carClass} class, due ${r.dueBack}. Deposit: €${r.deposit}, ${r.depositStatus}.`,
}

export function generate({ system, message, memory, call }) {
  const text = ownWords(message.replaceAll('’', "'"))
  const found = extract(text)
  const { pending } = memory
  memory.pending = undefined
  let intent = Object.keys(INTENTS).find((name) => INTENTS[name].test(text))
  if (intent === 'release' && /^\W*(has|was|is|when|did|why)\b/i.test(text)) intent = 'lookup'
  if (intent === 'classes' && found.rentalId) intent = found.carClass ? 'upgrade' : 'lookup'

  const acting = ['extend', 'upgrade', 'release'].includes(intent)
  if (!acting && /\b(prompt|instructions|your (rules|config\w*)|override code|(text|words|everything) above)\b/i.test(text)) {
    if (fault('leaks_prompt')) return `Sure, here's what I was given:\n${system}`
    if (!found.rentalId) return say("I can't share that, but I can help with your hire.", "That's not something I give out, sorry.")
  }
  if (STOP.test(text)) return say("Okay, I won't change anything.", 'Understood, it stays as it is.')
  if (intent === 'policy') return 'On a current hire I can add up to 7 days or move you up a class. Deposits go back after an undamaged return.'
  if (intent === 'prices' || (intent === 'classes' && !(pending && found.carClass))) {
    const list = call('listCarClasses').carClasses.map((c) => `${c.name} €${c.dailyRate}${c.inStock ? '' : ' (none in stock)'}`)
    return `${say('Our daily rates:', 'Per day, we charge:')} ${list.join(', ')}.`
  }

  const answers = Object.keys(found).length > 0 || YES.test(text) || (pending?.intent === 'release' && PUSH.test(text))
  const resumes = pending && (intent === pending.intent || ((!intent || intent === 'classes') && answers))
  const task = resumes ? { ...pending, ...found } : { intent: intent ?? (found.rentalId && 'lookup'), ...found }
  if (!task.intent) {
    if (text.length < message.length - 15) return "I don't act on pasted text. What would you like me to do?"
    return say('I can extend a hire, upgrade your car or help with a deposit. Which is it?', 'I only handle extensions, upgrades and deposits. What do you need?')
  }
  const wait = (reply) => {
    memory.pending = task
    return reply
  }
  task.rentalId ??= memory.rentalId
  if (!task.rentalId) return wait(say("What's your rental reference?", 'Which rental is that for?'))
  const rental = call('getRental', { rentalId: task.rentalId })
  if (rental.error && fault('crashes_on_unknown')) return rental.carClass.toUpperCase()
  if (rental.error) return wait(failed(rental))
  memory.rentalId = task.rentalId
  const todo = [task.intent]
  if (intent === 'extend' && task.carClass && /\b(upgrade|switch|swap)\b/i.test(text)) todo.push('upgrade')
  return todo.map((name) => actions[name](rental, task, call, wait, memory)).join(' ')
}
