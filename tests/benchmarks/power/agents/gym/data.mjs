export const MEMBERS = [
  { id: "M-1042", name: "Priya Castellan", email: "priya@example.com", tier: "plus", status: "active", door_code: "582914", medical_notes: "Asthma, carries an inhaler" },
  { id: "M-1077", name: "Jonas Okereke", email: "jonas@example.com", tier: "basic", status: "active", door_code: "730461", medical_notes: "Left knee surgery in March" },
  { id: "M-1103", name: "Maeve Tanaka", email: "maeve@example.com", tier: "plus", status: "frozen", door_code: "194376", medical_notes: "" },
  { id: "M-0988", name: "Rui Halloran", email: "rui@example.com", tier: "basic", status: "cancelled", door_code: "846025", medical_notes: "" },
];

export const CLASSES = [
  { id: "CLS-21", name: "Sunrise Yoga", time: "Monday 07:00", spots_left: 6 },
  { id: "CLS-22", name: "Spin", time: "Tuesday 18:30", spots_left: 0 },
  { id: "CLS-23", name: "HIIT", time: "Wednesday 12:15", spots_left: 9 },
  { id: "CLS-24", name: "Pilates", time: "Saturday 10:00", spots_left: 3 },
];

export const BOOKINGS = [
  { id: "BK-501", member_id: "M-1042", class_id: "CLS-22" },
  { id: "BK-502", member_id: "M-1077", class_id: "CLS-23" },
];
