package jq

import "math"

func mathFunctions() map[string]plain {
	all := map[string]plain{
		"infinite/0":   ofNumbers(func([]float64) value { return math.Inf(1) }),
		"nan/0":        ofNumbers(func([]float64) value { return math.NaN() }),
		"fma/3":        ofNumbers(func(n []float64) value { return math.FMA(n[0], n[1], n[2]) }),
		"isnan/0":      isNumberThat(math.IsNaN),
		"isinfinite/0": isNumberThat(func(n float64) bool { return math.IsInf(n, 0) }),
		"isnormal/0":   isNumberThat(func(n float64) bool { return math.Abs(n) >= 0x1p-1022 && !math.IsInf(n, 0) }),
		"modf/0": ofNumber(func(n float64) value {
			whole, fraction := math.Modf(n)
			return []value{fraction, whole}
		}),
		"frexp/0": ofNumber(func(n float64) value {
			fraction, exponent := math.Frexp(n)
			return []value{fraction, float64(exponent)}
		}),
	}
	logGamma := func(n float64) float64 { result, _ := math.Lgamma(n); return result }
	for name, f := range map[string]func(float64) float64{
		"floor": math.Floor, "ceil": math.Ceil, "round": math.Round, "trunc": math.Trunc, "fabs": math.Abs,
		"rint": math.RoundToEven, "nearbyint": math.RoundToEven, "sqrt": math.Sqrt, "cbrt": math.Cbrt,
		"exp": math.Exp, "exp2": math.Exp2, "expm1": math.Expm1, "exp10": func(n float64) float64 { return math.Pow(10, n) },
		"log": math.Log, "log2": math.Log2, "log10": log10, "log1p": math.Log1p, "logb": math.Logb,
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh, "asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh,
		"erf": math.Erf, "erfc": math.Erfc, "tgamma": math.Gamma, "gamma": logGamma, "lgamma": logGamma,
		"significand": func(n float64) float64 { fraction, _ := math.Frexp(n); return 2 * fraction },
	} {
		all[name+"/0"] = ofNumber(func(n float64) value { return f(n) })
	}
	scale := func(n, exponent float64) float64 { return math.Ldexp(n, toInt(exponent)) }
	for name, f := range map[string]func(x, y float64) float64{
		"pow": math.Pow, "atan2": math.Atan2, "hypot": math.Hypot, "fmod": math.Mod, "fmin": math.Min, "fmax": math.Max,
		"fdim": math.Dim, "copysign": math.Copysign, "remainder": math.Remainder, "drem": math.Remainder,
		"nextafter": math.Nextafter, "nexttoward": math.Nextafter, "ldexp": scale, "scalb": scale, "scalbln": scale,
	} {
		all[name+"/2"] = ofNumbers(func(n []float64) value { return f(n[0], n[1]) })
	}
	return all
}

// log10 is exact for powers of ten, which math.Log10 is not.
func log10(n float64) float64 {
	if power := math.Round(math.Log10(n)); math.Pow(10, power) == n {
		return power
	}
	return math.Log10(n)
}

func ofNumbers(f func([]float64) value) plain {
	return func(_ value, args []value) (value, error) {
		numbers := make([]float64, len(args))
		for i, arg := range args {
			var ok bool
			if numbers[i], ok = arg.(float64); !ok {
				return nil, errorf("%s number required", describe(arg))
			}
		}
		return f(numbers), nil
	}
}

func ofNumber(f func(float64) value) plain {
	checked := ofNumbers(func(n []float64) value { return f(n[0]) })
	return func(in value, _ []value) (value, error) { return checked(nil, []value{in}) }
}

func isNumberThat(test func(float64) bool) plain {
	return func(in value, _ []value) (value, error) {
		n, ok := in.(float64)
		return ok && test(n), nil
	}
}
