import assert from 'node:assert/strict';
import { test } from 'node:test';
import { discount } from '../../../../../src/cart.js';

test('a code takes its share off, however it is typed', () => {
  assert.equal(discount(2899, ' welcome10 '), 290);
});

test('an unknown code takes nothing off', () => {
  assert.equal(discount(2899, 'FREE'), 0);
});
