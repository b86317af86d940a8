import assert from 'node:assert/strict';
import { test } from 'node:test';
import { shipping } from '../../../../src/cart.js';

test('a small order pays for shipping', () => {
  assert.equal(shipping(4999), 495);
});

test('shipping is free from 50.00', () => {
  assert.equal(shipping(5000), 0);
});
