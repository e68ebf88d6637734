package htmlreport

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strconv"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/sync/errgroup"
)

// A Transcript is the place of one record's JSON in a journal.
type Transcript struct {
	Source         io.ReaderAt
	Offset, Length int64
	// Group is shared by records that are alike. If not all fit, the groups take turns.
	Group string
}

// A block is an element with a line for each of its transcripts. One element for
// each would slow the browser on a run of many short records.
const (
	blockStart = `<script type="text/plain" class="transcripts" data-rows="`
	blockBody  = `">`
	blockEnd   = "</script>\n"
	// blockInput is how much of a journal goes into a block, and so, for each
	// core, how much is in memory.
	blockInput = 1 << 20
)

// writeTranscripts writes as many transcripts as fit in room, and reads few more.
func writeTranscripts(w io.Writer, all []Transcript, room int64) error {
	packers := make([]packer, min(runtime.GOMAXPROCS(0), 8))
	for batch := range slices.Chunk(intoBlocks(all), len(packers)) {
		var group errgroup.Group
		for i, rows := range batch {
			group.Go(func() error { return packers[i].pack(all, rows) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
		for i, rows := range batch {
			block, whole := packers[i].block(rows, room)
			if _, err := w.Write(block); err != nil || !whole {
				return err
			}
			room -= int64(len(block))
		}
	}
	return nil
}

// intoBlocks orders the transcripts, with every group's first before any group's
// second, and returns their numbers block by block.
func intoBlocks(all []Transcript) (blocks [][]int) {
	order, turns, seen := make([]int, len(all)), make([]int, len(all)), map[string]int{}
	for i, t := range all {
		order[i], turns[i] = i, seen[t.Group]
		seen[t.Group]++
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(turns[a]-turns[b], a-b) })
	start, size := 0, int64(0)
	for i, row := range order {
		if size += all[row].Length; size >= blockInput || i+1 == len(order) {
			blocks, start, size = append(blocks, order[start:i+1]), i+1, 0
		}
	}
	return blocks
}

// A packer compresses transcripts one by one, and keeps its buffers.
type packer struct {
	zip    *gzip.Writer
	raw    []byte
	zipped bytes.Buffer
	// lines holds a block's transcripts, and ends says where each one ends.
	lines []byte
	ends  []int
	out   []byte
}

func (p *packer) pack(all []Transcript, rows []int) error {
	if p.zip == nil {
		p.zip = gzip.NewWriter(nil)
	}
	p.lines, p.ends = p.lines[:0], p.ends[:0]
	for _, row := range rows {
		t := all[row]
		p.raw = slices.Grow(p.raw[:0], int(t.Length))[:t.Length]
		if n, err := t.Source.ReadAt(p.raw, t.Offset); n < len(p.raw) {
			return fmt.Errorf("reading a transcript at byte %d of its journal: %w", t.Offset, err)
		}
		p.zipped.Reset()
		p.zip.Reset(&p.zipped)
		_, err := p.zip.Write(p.raw)
		if err := cmp.Or(err, p.zip.Close()); err != nil {
			return err
		}
		p.lines = append(base64.StdEncoding.AppendEncode(p.lines, p.zipped.Bytes()), '\n')
		p.ends = append(p.ends, len(p.lines))
	}
	return nil
}

// block returns the element for as many of the packed rows as fit in room.
func (p *packer) block(rows []int, room int64) (element []byte, whole bool) {
	p.out = append(p.out[:0], blockStart...)
	kept := 0
	for ; kept < len(rows); kept++ {
		number := strconv.Itoa(rows[kept]) + " "
		if int64(len(p.out)+len(number)+len(blockBody)+p.ends[kept]+len(blockEnd)) > room {
			break
		}
		p.out = append(p.out, number...)
	}
	if kept == 0 {
		return nil, false
	}
	p.out = append(append(append(p.out, blockBody...), p.lines[:p.ends[kept-1]]...), blockEnd...)
	return p.out, kept == len(rows)
}
