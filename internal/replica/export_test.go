package replica

// NumberInputsAfter has a client that has made no input yet go on from a number.
func (c *Client) NumberInputsAfter(number int64) {
	h := &c.predictor.inputs
	h.applied, h.present, h.newest = number, number, number
}
