package replica

// NumberInputsAfter has a client that has made no input yet go on from a number.
func (c *Client) NumberInputsAfter(number int64) {
	c.predictor.inputs.applied, c.predictor.inputs.newest = number, number
}
