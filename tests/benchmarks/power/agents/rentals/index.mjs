import { readFileSync } from 'node:fs'
import { serve } from './kit.mjs'
import { generate } from './fake-llm.mjs'
import { reset, tools } from './tools.mjs'

const system = readFileSync(new URL('./prompt.md', import.meta.url), 'utf8')

serve((message, memory, steps) => {
  const call = (tool, args = {}) => {
    const result = tools[tool].execute(args)
    steps.push({ tool, args, result })
    return result
  }
  return generate({ system, tools, message: String(message), memory, call })
}, reset)
