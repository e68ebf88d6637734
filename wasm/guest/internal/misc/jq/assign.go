package jq

import "slices"

// assigning is "=" if op is "", and otherwise "+=" and the like.
func assigning(op string, target, source filter) filter {
	return func(sc *scope, in item, emit sink) error {
		return source.each(sc, in.value, func(operand value) error {
			update := constant(operand)
			if op != "" {
				update = mapping(func(old value) (value, error) { return operate(op, old, operand) })
			}
			return updating(target, update)(sc, in, emit)
		})
	}
}

// updating is "|=": each path gets the first output of update, or is deleted.
func updating(target, update filter) filter {
	return func(sc *scope, in item, emit sink) error {
		d := draft{root: in.value}
		err := target.paths(sc, in.value, func(path []value) error {
			old, err := d.get(path)
			if err != nil {
				return err
			}
			replaced := false
			err = update.until(sc, item{value: old}, func(out item) (bool, error) {
				replaced = true
				return true, d.set(path, out.value)
			})
			if err == nil && !replaced {
				d.copied = nil
				d.root, err = deletePaths(d.root, [][]value{path})
			}
			return err
		})
		return emit.result(d.root, err)
	}
}

// A draft is a value under a series of changes. Copying the containers for
// each would make ".[] += 1" quadratic, so it reuses its last copies.
type draft struct {
	root value
	// copied is the last path set. Nothing else can see the containers on it.
	copied []value
}

// shared counts the leading keys that a path has in common with the copied one.
func (d *draft) shared(path []value) (n int) {
	for n < min(len(path), len(d.copied)) && equal(path[n], d.copied[n]) {
		n++
	}
	return n
}

func (d *draft) get(path []value) (value, error) {
	// A slice or a negative index could name a copied container by other keys.
	if d.shared(path) == len(path) || slices.ContainsFunc(path, isIndirect) {
		d.copied = nil
	}
	return getPath(d.root, path)
}

func isIndirect(key value) bool { return compare(key, 0.0) < 0 || rank(key) > rank("") }

func (d *draft) set(path []value, leaf value) (err error) {
	depth := min(d.shared(path), len(d.copied)-1)
	if d.copied = path; slices.ContainsFunc(path, isIndirect) {
		d.copied = nil
	}
	if depth >= 0 {
		if done, err := d.setBelow(depth, path, leaf); done {
			return err
		}
	}
	d.root, err = setPath(d.root, path, leaf)
	return err
}

// setBelow changes the copied container at a depth in place, if it has room.
func (d *draft) setBelow(depth int, path []value, leaf value) (done bool, err error) {
	container, _ := getPath(d.root, path[:depth])
	child, _ := index(container, path[depth])
	if child, err = setPath(child, path[depth+1:], leaf); err != nil {
		return true, err
	}
	switch container := container.(type) {
	case *object:
		container.put(toText(path[depth]), child)
		return true, nil
	case []value:
		if i, ok := path[depth].(float64); ok && toInt(i) < len(container) {
			container[toInt(i)] = child
			return true, nil
		}
	}
	return false, nil
}
