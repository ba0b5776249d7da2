import { setTimeout as sleep } from 'node:timers/promises';

export function total(prices, discount = 0) {
  return Math.round(prices.reduce((sum, price) => sum + price, 0) * (1 - discount));
}

export async function reserve(stock, item) {
  await sleep(Math.random() * 25);
  stock[item] -= 1;
}

export function parseOrderId(text) {
  return Number(text);
}
