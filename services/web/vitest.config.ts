import { defineConfig } from 'vitest/config';

// The stores are given all that they depend on, so their tests need no browser.
export default defineConfig({ test: { include: ['tests/unit/*.test.ts'], maxWorkers: 2 } });
