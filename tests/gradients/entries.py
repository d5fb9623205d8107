"""Writes an op's entry. Its adapter works out each sum in scratch tensors before it stores any."""

import itertools

from .algebra import FUNCTIONS, Kind
from .ops import LIST_LENGTH, owner


def entry(op):
    described = {"structured_inherit": op.inherits} if op.inherits else Adapter(op).description()
    return {
        "func": op.schema,
        "op_api": "all_version",
        **({"tags": op.tags} if op.tags else {}),
        "gen_opapi": described,
    }


class Adapter:
    def __init__(self, op):
        self.op = op
        self.first = op.arguments[0].name
        self.new_params = {}
        self.outputs = {}

    def description(self):
        op, optionals = self.op, [each.name for each in self.op.tensors if each.type == "Tensor?"]
        alternatives = []
        if op.shortcut:
            returned = ", ".join([op.shortcut] * len(op.results))
            alternatives.append(
                {"when": "skip", "return": f"std::make_tuple({returned})" if op.results[1:] else returned}
            )
        # The alternatives with the most tensors present come first, so that none has to ask what is absent.
        for count in range(len(optionals) + 1):
            for absent in itertools.combinations(optionals, count):
                condition = " && ".join(f"{name}.has_value()" for name in optionals if name not in absent)
                alternatives.append({**({"when": condition} if condition else {}), "call": list(self.launches(absent))})
        like_first = {"size": self.first, "dtype": self.first}
        if op.is_out_form:
            self.outputs["out"] = like_first
        for result in op.new_results:
            if result.value:
                self.outputs[result.name] = {"value": result.value.format(term_name(result.name, 0))}
            else:
                loop = {"for": f"i in irange({LIST_LENGTH})"} if result.is_list else {}
                self.outputs[result.name] = {**loop, **like_first}
        return {**({"new_params": self.new_params} if self.new_params else {}), **self.outputs, "exec": alternatives}

    def launches(self, absent):
        op = self.op
        if op.is_random:
            generator = "generator, " * any(each.name == "generator" for each in op.arguments)
            self.new_params["drawn"] = f"opgen::philox({generator}12)"
            yield f"aclnnInplaceUniform, {self.scratch('noise', self.first)}, 0.0, 1.0, drawn.seed, drawn.offset"
        for slot, terms in op.sums.items():
            launched = [term for term in terms if all(factor.kind is not Kind.IF for factor in term.factors)]
            for at, term in enumerate(launched):
                product = self.scratch(term_name(slot, at), self.first, fill=term.coefficient)
                for factor in term.factors:
                    yield from self.multiply(product, factor, absent)
                if at:
                    yield f"aclnnInplaceAdd, {term_name(slot, 0)}, {product}, {self.scalar('one', '1.0')}"
        has_value = {result.name for result in op.results if result.value}
        for slot in op.sums:
            if owner(slot) not in {*has_value, *absent}:
                yield f"aclnnInplaceCopy, {slot}, {term_name(slot, 0)}"

    def multiply(self, product, factor, absent):
        kind, slot = factor.kind, factor.slot
        if kind in FUNCTIONS:
            inner = self.scratch(f"{FUNCTIONS[kind]}_{identifier(slot)}", slot)
            yield f"aclnn{FUNCTIONS[kind].title()}, {slot}, {inner}"
            yield f"aclnnInplaceMul, {product}, {inner}"
        elif kind is Kind.LEVEL:
            yield f"aclnnInplaceMuls, {product}, {self.scalar(f'level_{slot}', f'{slot}.has_value() ? 3.0 : 2.0')}"
        elif kind is Kind.SCALAR:
            yield f"aclnnInplaceMuls, {product}, {slot}"
        elif kind is Kind.NOISE:
            yield f"aclnnInplaceMul, {product}, noise"
        elif kind is not Kind.UNLESS and slot not in absent:
            yield f"aclnnInplaceMul, {product}, {slot}"

    def scratch(self, name, like, **keys):
        self.outputs[name] = {"size": like, "dtype": like, "scratch": True, **keys}
        return name

    def scalar(self, name, number):
        self.new_params[name] = f"at::Scalar({number})"
        return name


def identifier(slot):
    return slot.replace("[", "_").rstrip("]")


def term_name(slot, at):
    return f"{identifier(slot)}_term{at}"
