package class

import (
	"reflect"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
)

const (
	// maxCELCost is Kubernetes' own limit for one expression.
	maxCELCost = 1_000_000
	// maxValueBytes is more than a Cluster can hold. An element of a list or a map counts as elementBytes.
	maxValueBytes = 2 << 20
	elementBytes  = 8
	// maxOptionalMaps bounds the parser, which copies all that comes before each of these.
	maxOptionalMaps = 8
)

// sizeOf returns a value's size with all that it shares written out. It stops counting once that is over the limit.
func sizeOf(value ref.Val) int {
	size := 0
	var visit func(ref.Val)
	visit = func(value ref.Val) {
		size += elementBytes
		switch value := value.(type) {
		case types.String:
			size += len(value)
		case types.Bytes:
			size += len(value)
		case *types.Optional:
			if value.HasValue() {
				visit(value.GetValue())
			}
		case traits.Iterable:
			mapper, isMap := value.(traits.Mapper)
			for each := value.Iterator(); size <= maxValueBytes && each.HasNext() == types.True; {
				element := each.Next()
				if visit(element); isMap {
					visit(mapper.Get(element))
				}
			}
		}
	}
	visit(value)
	return size
}

// bySize ends an expression that makes a value over the limit. The library joins lists without copying them and
// charges next to nothing, so a few steps make one that no later step could walk.
type bySize struct{}

func (bySize) CallCost(function, _ string, args []ref.Val, result ref.Val) *uint64 {
	if _, isGrowing := result.(traits.MutableLister); isGrowing && function == operators.Add {
		result = args[1] // The result of map or filter, whose earlier elements have been charged.
	} else if function != operators.Add && !strings.HasPrefix(function, "optional.") {
		return nil
	}
	size := sizeOf(result)
	if size > maxValueBytes {
		return new(uint64(maxCELCost + 1))
	}
	return new(uint64(max(1, size/(4*elementBytes))))
}

// boundedLiteral fails in place of a list or a map that is over the limit. One that names a value twice doubles it, at no cost.
type boundedLiteral struct {
	interpreter.InterpretableConstructor
}

func boundLiterals(step interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
	if literal, is := step.(interpreter.InterpretableConstructor); is && len(literal.InitVals()) > 0 {
		return boundedLiteral{literal}, nil
	}
	return step, nil
}

func (b boundedLiteral) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	return bounded(b.InterpretableConstructor.Exec(frame))
}

func (b boundedLiteral) Eval(names interpreter.Activation) ref.Val {
	return bounded(b.InterpretableConstructor.Eval(names))
}

func bounded(value ref.Val) ref.Val {
	if sizeOf(value) > maxValueBytes {
		// The library's own way to end a run. An error would be a value, which a loop goes on with.
		panic(interpreter.EvalCancelledError{Cause: interpreter.CostLimitExceeded})
	}
	return value
}

// boundedStrings replaces the functions whose result can be the square of their input, with ones that look first.
func boundedStrings() []cel.EnvOption {
	text, tooLong := cel.StringType, func() ref.Val { return types.NewErr("its result is over the limit of %d MiB", maxValueBytes>>20) }
	asText := func(value ref.Val) string {
		native, _ := value.(types.String) // The overload's types have been checked.
		return string(native)
	}
	replace := cel.FunctionBinding(func(args ...ref.Val) ref.Val {
		whole, old, successor := asText(args[0]), asText(args[1]), asText(args[2])
		count := strings.Count(whole, old)
		if most, isGiven := args[len(args)-1].(types.Int); isGiven && most >= 0 {
			count = min(count, int(most))
		}
		if len(whole)+count*(len(successor)-len(old)) > maxValueBytes {
			return tooLong()
		}
		return types.String(strings.Replace(whole, old, successor, count))
	})
	join := cel.BinaryBinding(func(list, separator ref.Val) ref.Val {
		parts, err := list.ConvertToNative(reflect.TypeFor[[]string]())
		texts, _ := parts.([]string)
		if err != nil {
			return types.WrapErr(err)
		} else if sizeOf(list)+len(texts)*len(asText(separator)) > maxValueBytes {
			return tooLong()
		}
		return types.String(strings.Join(texts, asText(separator)))
	})
	return []cel.EnvOption{
		cel.Function("replace",
			cel.MemberOverload("string_replace_string_string", []*cel.Type{text, text, text}, text, replace),
			cel.MemberOverload("string_replace_string_string_int", []*cel.Type{text, text, text, cel.IntType}, text, replace)),
		cel.Function("join", cel.MemberOverload("list_join_string", []*cel.Type{cel.ListType(text), text}, text, join)),
	}
}
