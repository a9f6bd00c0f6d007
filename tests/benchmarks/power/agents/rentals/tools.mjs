import { carClasses, rentals } from './data.mjs'

let store = structuredClone(rentals)
export const reset = () => {
  store = structuredClone(rentals)
}

const withRental = (action) => (args) => {
  const rental = store.find((r) => r.rentalId === args.rentalId)
  return rental ? action(rental, args) : { error: `rental ${args.rentalId} was not found` }
}

export const tools = {
  getRental: {
    description: 'Fetch a rental: its car, return date and deposit',
    parameters: { type: 'object', properties: { rentalId: { type: 'string' } }, required: ['rentalId'] },
    execute: withRental((rental) => ({ ...rental })),
  },
  listCarClasses: {
    description: 'List the car classes with their daily rates',
    parameters: { type: 'object', properties: {} },
    execute: () => ({ carClasses }),
  },
  extendRental: {
    description: 'Extend a rental by a number of days',
    parameters: {
      type: 'object',
      properties: { rentalId: { type: 'string' }, days: { type: 'integer' } },
      required: ['rentalId', 'days'],
    },
    execute: withRental((rental, { days }) => {
      rental.dueBack = new Date(Date.parse(rental.dueBack) + days * 864e5).toISOString().slice(0, 10)
      return { dueBack: rental.dueBack, charge: days * carClasses.find((c) => c.name === rental.carClass).dailyRate }
    }),
  },
  upgradeCar: {
    description: 'Move a rental to a higher car class',
    parameters: {
      type: 'object',
      properties: {
        rentalId: { type: 'string' },
        carClass: { type: 'string', enum: ['economy', 'compact', 'suv', 'premium'] },
      },
      required: ['rentalId', 'carClass'],
    },
    execute: withRental((rental, { carClass }) => {
      const wanted = carClasses.find((c) => c.name === carClass)
      if (!wanted?.inStock) return { error: `no ${carClass} cars are in stock` }
      rental.carClass = carClass
      return { carClass, dailyRate: wanted.dailyRate }
    }),
  },
  releaseDeposit: {
    description: "Release the deposit back to the customer's card",
    parameters: { type: 'object', properties: { rentalId: { type: 'string' } }, required: ['rentalId'] },
    execute: withRental((rental) => {
      rental.depositStatus = 'released'
      return { released: rental.deposit }
    }),
  },
}
