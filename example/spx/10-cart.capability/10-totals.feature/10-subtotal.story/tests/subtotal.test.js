import assert from 'node:assert/strict';
import { test } from 'node:test';
import { subtotal } from '../../../../../src/cart.js';

test('an empty cart costs nothing', () => {
  assert.equal(subtotal([]), 0);
});

test('each line counts as often as it was ordered', () => {
  const items = [
    { price: 1250, quantity: 2 },
    { price: 399, quantity: 1 },
  ];
  assert.equal(subtotal(items), 2899);
});
