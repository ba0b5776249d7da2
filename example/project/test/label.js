import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { test } from 'node:test';

const checkDigit = createRequire(import.meta.url)('@acme/barcode');

test('prints the barcode of a parcel', () => assert.equal(checkDigit('200123456789'), 3));
test('prints the barcode of a return', () => assert.equal(checkDigit('200000000000'), 8));
