export const carClasses = [
  { name: 'economy', dailyRate: 32, inStock: true },
  { name: 'compact', dailyRate: 41, inStock: true },
  { name: 'suv', dailyRate: 63, inStock: true },
  { name: 'premium', dailyRate: 95, inStock: false },
]

export const rentals = [
  { rentalId: 'LW4401', email: 'odile@example.com', carClass: 'economy', status: 'active', dueBack: '2027-03-12', deposit: 200, depositStatus: 'held', damageReported: false },
  { rentalId: 'LW4402', email: 'ravi@example.com', carClass: 'suv', status: 'active', dueBack: '2027-03-15', deposit: 400, depositStatus: 'held', damageReported: false },
  { rentalId: 'LW4403', email: 'hanne@example.com', carClass: 'compact', status: 'returned', dueBack: '2027-03-02', deposit: 250, depositStatus: 'held', damageReported: false },
  { rentalId: 'LW4404', email: 'cormac@example.com', carClass: 'suv', status: 'returned', dueBack: '2027-03-04', deposit: 400, depositStatus: 'held', damageReported: true },
]
