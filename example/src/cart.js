// Prices are whole cents.

const DISCOUNTS = { WELCOME10: 10, HALF: 50 };

export function subtotal(items) {
  return items.reduce((sum, { price, quantity }) => sum + price * quantity, 0);
}

export function discount(amount, code) {
  const percent = DISCOUNTS[code.trim().toUpperCase()] ?? 0;
  return Math.round((amount * percent) / 100);
}

export function shipping(amount) {
  return amount >= 5000 ? 0 : 495;
}
