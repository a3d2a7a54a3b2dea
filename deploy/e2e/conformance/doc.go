// Package conformance runs one set of scenarios against every client library, with the real binary as the server.
//
// Each library has a driver, which is a small program that does one job with the library's public API. The driver
// gets COUNTERSIGN_URL and COUNTERSIGN_TOKEN in its environment, and the job as JSON in its one argument. It prints a
// line for each thing that happens, and exits with 0 unless the driver itself is at fault. The type job lists the jobs
// and their lines.
//
// The Go client is always tested. The build tag packages adds the Python and TypeScript packages, and the scenarios
// for what they alone have. It needs what make test-packages installs.
//
// testdata/digests.json has requests as a server could send them, each with the digest that docs/api.md defines.
package conformance
