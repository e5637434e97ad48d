// Package agonestest stands in for Agones' sidecar. It follows sdk.swagger.json, beta.swagger.json and the guide
// to the client SDKs in the calls that a server makes, and fails the test on any other call.
package agonestest
