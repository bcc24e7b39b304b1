// For NODE_OPTIONS=--require: the wall clock is ahead by the milliseconds in $HOME/clock-jump, as after a sleep.
const { existsSync, readFileSync } = require('node:fs');

const path = `${process.env.HOME}/clock-jump`;
const { now } = Date;
Date.now = () => now() + (existsSync(path) ? Number(readFileSync(path, 'utf8')) : 0);
