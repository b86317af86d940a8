import { discount, shipping, subtotal } from '../src/cart.js';

const products = [
  { id: 'tea', name: 'Green tea', price: 850, quantity: 0 },
  { id: 'mug', name: 'Stoneware mug', price: 1400, quantity: 0 },
  { id: 'pot', name: 'Glass teapot', price: 2500, quantity: 0 },
];

const byId = (id) => document.getElementById(id);
const dollars = (cents) => `$${(cents / 100).toFixed(2)}`;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function row(label, ...rest) {
  return element('li', {}, element('span', {}, label), ...rest);
}

function showCart() {
  const items = products.filter(({ quantity }) => quantity > 0);
  const rows = items.map((item) => row(`${item.quantity} × ${item.name}`, dollars(subtotal([item]))));
  byId('cart').replaceChildren(...(rows.length > 0 ? rows : [row('Your cart is empty.')]));

  const goods = subtotal(items);
  const saved = discount(goods, byId('code').value);
  const delivery = items.length > 0 ? shipping(goods - saved) : 0;
  byId('subtotal').textContent = dollars(goods);
  byId('discount').textContent = dollars(saved);
  byId('shipping').textContent = items.length > 0 && delivery === 0 ? 'Free' : dollars(delivery);
  byId('total').textContent = dollars(goods - saved + delivery);
}

for (const product of products) {
  const button = element('button', { id: `add-${product.id}`, ariaLabel: `Add ${product.name}` }, 'Add');
  button.addEventListener('click', () => {
    product.quantity++;
    showCart();
  });
  byId('products').append(row(product.name, dollars(product.price), button));
}
byId('code').addEventListener('input', showCart);
showCart();
