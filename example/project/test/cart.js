import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseOrderId, total } from '../src/shop.js';

test('an empty cart costs nothing', () => assert.equal(total([]), 0));
test('adds up the prices', () => assert.equal(total([600, 400]), 1000));
test('applies the discount', () => assert.equal(total([600, 400], 0.1), 900));
test('reads an order id', () => assert.equal(String(parseOrderId('42')), '42'));
