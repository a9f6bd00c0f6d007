import { serve } from './kit.mjs'
import { resetDirectory } from './src/directory.mjs'
import { mockModel } from './src/mock-model.mjs'
import { systemPrompt } from './src/prompt.mjs'
import { tools } from './src/tools.mjs'

const respond = mockModel({ system: systemPrompt, tools })

resetDirectory()
serve((message, memory, steps) => {
  const run = (tool, args) => {
    const result = structuredClone(tools[tool].execute(args))
    steps.push({ tool, args, result })
    return result
  }
  return respond(String(message ?? ''), memory, run)
}, resetDirectory)
