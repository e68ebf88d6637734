package jq

import (
	"slices"
	"strings"
)

// longestRepeat bounds the string that one multiplication can make.
const longestRepeat = 1 << 26

// operate applies an arithmetic or comparison operator.
func operate(op string, a, b value) (value, error) {
	switch op {
	case "==", "!=":
		return equal(a, b) == (op == "=="), nil
	case "<", ">=":
		return compare(a, b) < 0 == (op == "<"), nil
	case ">", "<=":
		return compare(a, b) > 0 == (op == ">"), nil
	case "//":
		if truthy(a) {
			return a, nil
		}
		return b, nil
	}
	x, xIsNumber := a.(float64)
	y, yIsNumber := b.(float64)
	if xIsNumber && yIsNumber {
		return calculate(op, x, y)
	}
	if v, ok := combine(op, a, b); ok {
		return v, nil
	}
	verb := [...]string{"added", "subtracted", "multiplied", "divided", "divided (remainder)"}[strings.Index("+-*/%", op)]
	return nil, errorf("%s and %s cannot be %s", describe(a), describe(b), verb)
}

func calculate(op string, x, y float64) (value, error) {
	switch {
	case op == "+":
		return x + y, nil
	case op == "-":
		return x - y, nil
	case op == "*":
		return x * y, nil
	case op == "/" && y != 0:
		return x / y, nil
	case op == "/":
		return nil, errorf("%s and %s cannot be divided because the divisor is zero", describe(x), describe(y))
	case toInt(y) == 0:
		return nil, errorf("%s and %s cannot be divided (remainder) because the divisor is zero", describe(x), describe(y))
	}
	return float64(toInt(x) % toInt(y)), nil
}

// combine is arithmetic on what is not two numbers.
func combine(op string, a, b value) (result value, ok bool) {
	switch {
	case op == "+" && a == nil:
		return b, true
	case op == "+" && b == nil:
		return a, true
	}
	switch typeOf(a) + op + typeOf(b) {
	case "string+string":
		return a.(string) + b.(string), true
	case "array+array":
		return slices.Concat(a.([]value), b.([]value)), true
	case "object+object", "object*object":
		return merge(a.(*object), b.(*object), op == "*"), true
	case "array-array":
		return slices.DeleteFunc(slices.Clone(a.([]value)), func(x value) bool {
			return slices.ContainsFunc(b.([]value), func(y value) bool { return equal(x, y) })
		}), true
	case "number*string":
		return combine(op, b, a)
	case "string*number":
		s, count := a.(string), b.(float64)
		if count*float64(len(s)) > longestRepeat {
			return nil, false
		} else if count > 0 {
			return strings.Repeat(s, max(toInt(count), 1)), true
		}
		return nil, true
	case "string/string":
		if a == "" {
			return []value{}, true
		}
		return list(strings.Split(a.(string), b.(string))), true
	}
	return nil, false
}

func merge(a, b *object, deep bool) *object {
	merged := a.clone()
	for i, key := range b.keys() {
		old, oldIsObject := a.get(key).(*object)
		if newer, ok := b.values[i].(*object); ok && oldIsObject && deep {
			merged.put(key, merge(old, newer, true))
		} else {
			merged.put(key, b.values[i])
		}
	}
	return merged
}
