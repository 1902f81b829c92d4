// Only `loadHashing` imports this file, so that the first screen does not wait for it.
export { sha256 } from '@noble/hashes/sha2.js';
export { bytesToHex } from '@noble/hashes/utils.js';
