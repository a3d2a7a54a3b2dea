// Package systemtest tests all the services together. Each test starts the whole
// system in the test process, on the embedded NATS server, with a clock that the test
// moves, and calls it through the public client, HTTP or plain NATS.
//
// The tests of the pure rules are beside each service's rules, and the tests of real
// processes are in deploy/e2e.
package systemtest
