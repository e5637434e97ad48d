// Package browsertest holds the tests that play in headless Chromium. They need chromium on the PATH, or
// its path in RETICK_CHROMIUM.
package browsertest
