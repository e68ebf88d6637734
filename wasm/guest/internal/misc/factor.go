package misc

import (
	"bufio"
	"math/big"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
)

func factor(p *proc.Proc) (status int) {
	words := getopt.New(p, "[NUMBER]...", "Print the prime factors of each NUMBER, or of those on standard input.").Parse()
	report := func(word string) {
		n, ok := new(big.Int).SetString(strings.TrimLeft(word, " "), 10)
		if !ok || strings.Contains(word, "-") {
			p.Errorf("%s is not a valid positive integer", quote.Locale(word))
			status = 1
			return
		}
		p.Printf("%v:", n)
		for _, prime := range primeFactors(p, n) {
			p.Printf(" %v", prime)
		}
		p.Print("\n")
	}
	for _, word := range words {
		report(word)
	}
	input := bufio.NewScanner(p.Stdin)
	for input.Split(bufio.ScanWords); words == nil && input.Scan(); {
		report(input.Text())
	}
	return status
}

// primeFactors returns them in rising order, and uses n up.
func primeFactors(p *proc.Proc, n *big.Int) (primes []*big.Int) {
	const trialLimit = 1000
	var divisor, quotient, remainder big.Int
	for d := int64(2); d < trialLimit && n.BitLen() > 1; {
		if n.IsInt64() && n.Int64() < d*d {
			return append(primes, n)
		}
		if quotient.QuoRem(n, divisor.SetInt64(d), &remainder); remainder.Sign() == 0 {
			primes = append(primes, big.NewInt(d))
			n.Set(&quotient)
		} else {
			d += 1 + d%2
		}
	}
	for parts := []*big.Int{n}; len(parts) > 0; parts = parts[1:] {
		if part := parts[0]; part.ProbablyPrime(1) {
			primes = append(primes, part)
		} else if part.BitLen() > 1 {
			d := someDivisor(p, part)
			parts = append(parts, d, new(big.Int).Quo(part, d))
		}
	}
	slices.SortFunc(primes, (*big.Int).Cmp)
	return primes
}

// someDivisor splits a composite number by Pollard's rho method.
func someDivisor(p *proc.Proc, n *big.Int) *big.Int {
	one := big.NewInt(1)
	for c := big.NewInt(1); ; c.Add(c, one) {
		step := func(x *big.Int) *big.Int { return x.Mod(x.Add(x.Mul(x, x), c), n) }
		slow, fast, d := big.NewInt(2), big.NewInt(2), big.NewInt(1)
		for d.Cmp(one) == 0 {
			p.Yield()
			d.GCD(nil, nil, d.Sub(step(slow), step(step(fast))), n)
		}
		if d.Cmp(n) != 0 {
			return d
		}
	}
}
