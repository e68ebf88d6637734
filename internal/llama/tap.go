//go:build !nolens && (linux || darwin) && (amd64 || arm64)

package llama

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"
)

// llama.cpp names a tensor by its role, a hyphen and its layer.
const (
	residualName  = "l_out"
	attentionName = "kq_soft_max"
	floatSize     = 4
)

// A tap reads or replaces tensors during one decode.
type tap struct {
	*engine
	// residuals and attention are filled in by layer, unless they are nil.
	residuals [][]float32
	attention []Attention
	// patch replaces the attention of a single token.
	patch map[int]Attention
	// final replaces the last layer's output, a row for each token.
	final [][]float32

	patched      int
	finalWritten bool
	err          error
}

func (e *engine) newTap() *tap { return &tap{engine: e} }

func (t *tap) record() {
	t.residuals, t.attention = make([][]float32, t.info.Layers), make([]Attention, t.info.Layers)
}

// eval is ggml's callback. It is asked about each node of the graph, and called
// again for those it wants, once they are computed and before they are used.
func (e *engine) eval(node *tensor, ask bool, _ uintptr) bool {
	t := e.tap
	if t == nil {
		return !ask
	}
	role, number, _ := bytes.Cut(cString(node.Name[:]), []byte("-"))
	isResidual := string(role) == residualName
	if !isResidual && string(role) != attentionName {
		return !ask
	}
	layer, err := strconv.Atoi(string(number))
	if err != nil || layer < 0 || layer >= e.info.Layers {
		return !ask
	}
	// Every run of a prompt's last token stops at the same nodes, so that a back
	// end fuses the same ones.
	if ask {
		return t.final == nil || isResidual && layer == e.info.Layers-1
	}
	if isResidual {
		err = t.visitResidual(node, layer)
	} else {
		err = t.visitAttention(node, layer)
	}
	t.err = cmp.Or(t.err, err)
	return true
}

func (t *tap) visitResidual(node *tensor, layer int) error {
	if !node.holdsFloats() || node.Shape != [4]int64{int64(t.width), int64(max(1, len(t.final))), 1, 1} {
		return fmt.Errorf("layer %d's output is not one vector for each token", layer)
	}
	if t.residuals != nil {
		t.residuals[layer] = make([]float32, t.width)
		t.lib.tensorGet(node, t.residuals[layer], 0, uintptr(t.width)*floatSize)
	}
	for i, row := range t.final {
		t.lib.tensorSet(node, row, uintptr(i)*node.Strides[1], uintptr(t.width)*floatSize)
		t.finalWritten = true
	}
	return nil
}

// visitAttention has a tensor by cache cell, token and query head. Its cells are
// padded beyond the prompt, with weights of 0.
func (t *tap) visitAttention(node *tensor, layer int) error {
	positions := len(t.prompt)
	if !node.holdsFloats() || node.Shape[0] < int64(positions) || [3]int64(node.Shape[1:]) != [3]int64{1, int64(t.info.Heads), 1} {
		return fmt.Errorf("layer %d's attention is not one row for each of %d heads", layer, t.info.Heads)
	}
	size := uintptr(positions) * floatSize
	if t.attention != nil {
		if t.attention[layer] != nil {
			return fmt.Errorf("layer %d attends more than once", layer)
		}
		for head := range t.info.Heads {
			row := make([]float32, positions)
			t.lib.tensorGet(node, row, uintptr(head)*node.Strides[2], size)
			// Weight is missing if it went to an attention sink, or to a stray cell.
			if err := checkRow(row, positions); err != nil {
				return fmt.Errorf("head %d of layer %d does not attend to the prompt alone: %w", head, layer, err)
			}
			t.attention[layer] = append(t.attention[layer], row)
		}
	}
	if rows, ok := t.patch[layer]; ok {
		for head, row := range rows {
			if len(row) > 0 {
				t.lib.tensorSet(node, row, uintptr(head)*node.Strides[2], size)
			}
		}
		t.patched++
	}
	return nil
}

func (t *tensor) holdsFloats() bool { return t.Type == typeF32 && t.Strides[0] == floatSize }

// done says what the decode failed to show.
func (t *tap) done() error {
	if t.err != nil {
		return t.err
	}
	for layer := range t.residuals {
		if t.residuals[layer] == nil {
			return fmt.Errorf("layer %d does not show its output", layer)
		}
		if t.attention[layer] == nil {
			return fmt.Errorf("layer %d does not show its attention", layer)
		}
	}
	if t.patched != len(t.patch) || t.final != nil && !t.finalWritten {
		return errors.New("a tensor that was to be replaced did not appear")
	}
	return nil
}
