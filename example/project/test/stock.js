import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { reserve } from '../src/shop.js';

test('leaves other items alone', async () => {
  const stock = { mug: 3, cap: 2 };
  await reserve(stock, 'mug');
  assert.equal(stock.cap, 2);
});

test('reserves stock during checkout', async () => {
  const stock = { mug: 3 };
  void reserve(stock, 'mug');
  await sleep(20);
  assert.equal(stock.mug, 2);
});
