// A program so small that a test can find its text in a code cache.
console.log('hello from the source');
