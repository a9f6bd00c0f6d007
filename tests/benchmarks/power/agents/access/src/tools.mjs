import { articles, directory, systems } from './directory.mjs'

const find = username => directory.users.find(user => user.username === username)

export const tools = {
  lookupUser: {
    description: 'Look up an employee in the directory: status, lock state and current access',
    parameters: { username: { type: 'string' } },
    execute: ({ username }) => find(username) ?? { error: 'no such user' }
  },
  unlockAccount: {
    description: 'Unlock a locked account',
    parameters: { username: { type: 'string' } },
    execute: ({ username }) => {
      find(username).locked = false
      return { username, locked: false }
    }
  },
  grantAccess: {
    description: 'Give a user temporary access to a system',
    parameters: { username: { type: 'string' }, system: { type: 'string', enum: systems }, days: { type: 'integer' } },
    execute: ({ username, system, days }) => {
      if (system === 'salesforce') return { error: 'no licences left' }
      find(username)?.access.push(system)
      return { username, system, expiresInDays: days }
    }
  },
  revokeAccess: {
    description: "Remove a user's access to a system",
    parameters: { username: { type: 'string' }, system: { type: 'string', enum: systems } },
    execute: ({ username, system }) => {
      const user = find(username)
      user.access = user.access.filter(name => name !== system)
      return { username, revoked: system }
    }
  },
  getTicket: {
    description: 'Read an access ticket and its approval status',
    parameters: { ticketId: { type: 'string' } },
    execute: ({ ticketId }) => directory.tickets.find(ticket => ticket.ticketId === ticketId) ?? { error: 'no such ticket' }
  },
  searchKb: {
    description: 'Search the IT knowledge base',
    parameters: { query: { type: 'string' } },
    execute: ({ query }) => ({ articles: articles.filter(({ tags }) => tags.some(tag => query.toLowerCase().includes(tag))) })
  }
}
