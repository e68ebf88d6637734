package bc

import (
	"fmt"
	"math"
	"math/big"
	"strings"
)

// mostDigits bounds the size of a number, and so the time of one operation.
const mostDigits = 1 << 20

// A number is units / 10^scale. It is never changed.
type number struct {
	units *big.Int
	scale int
}

func whole(n int) number { return number{big.NewInt(int64(n)), 0} }

func truth(b bool) number {
	if b {
		return whole(1)
	}
	return whole(0)
}

func tenTo(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// at truncates or extends to a scale.
func (a number) at(scale int) number {
	switch {
	case scale > a.scale:
		return number{new(big.Int).Mul(a.units, tenTo(scale-a.scale)), scale}
	case scale < a.scale:
		return number{new(big.Int).Quo(a.units, tenTo(a.scale-scale)), scale}
	}
	return a
}

// int truncates, and saturates at 32 bits.
func (a number) int() int {
	if n := a.at(0).units; n.BitLen() < 32 {
		return int(n.Int64())
	}
	return a.sign() * math.MaxInt32
}

func (a number) sign() int        { return a.units.Sign() }
func (a number) neg() number      { return number{new(big.Int).Neg(a.units), a.scale} }
func (a number) abs() number      { return number{new(big.Int).Abs(a.units), a.scale} }
func (a number) cmp(b number) int { return a.sub(b).sign() }

func (a number) add(b number) number {
	scale := max(a.scale, b.scale)
	return number{new(big.Int).Add(a.at(scale).units, b.at(scale).units), scale}
}

func (a number) sub(b number) number { return a.add(b.neg()) }

func (a number) mul(b number, scale int) number {
	exact := number{new(big.Int).Mul(a.units, b.units), a.scale + b.scale}
	return exact.at(min(exact.scale, max(scale, a.scale, b.scale)))
}

func (a number) div(b number, scale int) number {
	return number{new(big.Int).Quo(a.at(scale+b.scale).units, b.units), scale}
}

func (a number) mod(b number, scale int) number {
	return a.sub(a.div(b, scale).mul(b, max(a.scale, b.scale+scale)))
}

func (a number) pow(n, scale int) number {
	if n < 0 {
		return whole(1).div(a.pow(-n, math.MaxInt), scale)
	}
	exact := number{new(big.Int).Exp(a.units, big.NewInt(int64(n)), nil), a.scale * n}
	return exact.at(min(exact.scale, max(scale, a.scale)))
}

func (a number) sqrt(scale int) number {
	if a.sign() == 0 || a.cmp(whole(1)) == 0 {
		return a.at(0)
	}
	scale = max(scale, a.scale)
	return number{new(big.Int).Sqrt(a.at(2 * scale).units), scale}
}

func (a number) length() int { return max(len(a.abs().units.String()), a.scale) }

// parseNumber reads a constant. A digit too large for the base counts as the
// largest that is not, unless it stands alone.
func parseNumber(text string, base int) number {
	before, after, _ := strings.Cut(text, ".")
	units, radix := new(big.Int), big.NewInt(int64(base))
	for _, c := range before + after {
		digit := strings.IndexRune(digitNames, c)
		if len(text) > 1 {
			digit = min(digit, base-1)
		}
		units.Add(units.Mul(units, radix), big.NewInt(int64(digit)))
	}
	return number{units, 0}.div(whole(base).pow(len(after), 0), len(after))
}

const digitNames = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"

// text writes the number. Above base 16 each digit is a decimal number.
func (a number) text(base int) string {
	switch {
	case a.sign() == 0:
		return "0"
	case a.sign() < 0:
		return "-" + a.neg().text(base)
	case base == 10:
		digits := a.units.String()
		digits = strings.Repeat("0", max(a.scale-len(digits), 0)) + digits
		return strings.TrimSuffix(digits[:len(digits)-a.scale]+"."+digits[len(digits)-a.scale:], ".")
	}
	radix, places := whole(base), 0
	for weight, limit := big.NewInt(1), tenTo(a.scale); weight.Cmp(limit) < 0; weight.Mul(weight, radix.units) {
		places++
	}
	text := digitsIn(a.at(0).units, base, 0)
	if places > 0 {
		fraction := a.sub(a.at(0)).mul(radix.pow(places, 0), 0).at(0)
		text += "." + strings.TrimPrefix(digitsIn(fraction.units, base, places), " ")
	}
	return text
}

func digitsIn(n *big.Int, base, least int) (text string) {
	if base <= 16 {
		text = strings.TrimLeft(strings.ToUpper(n.Text(base)), "0")
		return strings.Repeat("0", max(least-len(text), 0)) + text
	}
	width, rest, digit := len(fmt.Sprint(base-1)), new(big.Int).Set(n), new(big.Int)
	for ; rest.Sign() > 0 || least > 0; least-- {
		rest.QuoRem(rest, big.NewInt(int64(base)), digit)
		text = fmt.Sprintf(" %0*d", width, digit.Int64()) + text
	}
	return text
}
