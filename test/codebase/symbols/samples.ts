interface Sample {
  readonly text: string;
  /** Each as `LINE-ENDLINE KIND CONTAINER.NAME`. */
  readonly outline: readonly string[];
  readonly imports: readonly string[];
  readonly calls: string;
}

/** A file in each language, with what it defines, imports and calls. */
export const SAMPLES: Readonly<Record<string, Sample>> = {
  "cart.ts": {
    text: `import def, { type A, b as c } from "./money.js";
import * as tax from "../tax";
export * from "./lines.js";
export const LIMIT = 3;
export interface Line { price(): number }
export abstract class Cart<T> {
  add = () => tax.rate(c());
  total(): number {
    const local = new Sum(); // import "nothing"
    return local.of(import("./late.js"));
  }
}
export const empty = async () => [];
enum Colour { Red }`,
    outline: [
      "4-4 constant LIMIT",
      "5-5 type Line",
      "5-5 method Line.price",
      "6-12 class Cart",
      "7-7 method Cart.add",
      "8-11 method Cart.total",
      "13-13 function empty",
      "14-14 type Colour",
    ],
    imports: ["./money.js A b default", "../tax default rate", "./lines.js *", "./late.js"],
    calls: "rate c Sum of",
  },
  "view.tsx": {
    text: "export function View() {\n  return <Page><ui.Button /></Page>;\n}",
    outline: ["1-3 function View"],
    imports: [],
    calls: "Page Button",
  },
  "old.cjs": {
    text: `const { join, resolve: full } = require("node:path");
exports.slug = function (text) { return join(text); };
function Queue() {}
Queue.prototype.push = function () {};
jest.mock("./clock");`,
    outline: ["2-2 function slug", "3-3 function Queue", "4-4 method Queue.push"],
    imports: ["node:path join resolve", "node:path", "./clock"],
    calls: "require join mock",
  },
  "cart.py": {
    text: `import numpy as np, os.path
from . import tax
from ..money import (Money,  # the type
    cents as c)
LIMIT: int = 3
class Cart(Base):
    @cached
    async def total(self):
        def inner(): pass
        return np.sum(tax.rate())`,
    outline: ["5-5 constant LIMIT", "6-10 class Cart", "8-10 method Cart.total", "9-9 function total.inner"],
    imports: ["numpy sum", "os.path", ". tax", "..money Money cents", ".tax rate"],
    calls: "cached sum rate",
  },
  "Cart.java": {
    text: `package shop.cart;
import static shop.Money.cents;
import java.util.*;
public class Cart {
  static final int LIMIT = 3;
  Cart() { lines = new ArrayList<Line>(); }
  int total() { return lines.map(Line::price); }
  interface Line {}
}`,
    outline: [
      "4-9 class Cart",
      "5-5 constant Cart.LIMIT",
      "6-6 method Cart.Cart",
      "7-7 method Cart.total",
      "8-8 type Cart.Line",
    ],
    imports: ["shop.Money.cents", "java.util.*"],
    calls: "ArrayList map price",
  },
  "cart.go": {
    text: `package cart
import (
	m "example.com/shop/money"
)
const Limit = 3
var (
	Empty = New()
)
type Cart[T any] struct{}
func (c *Cart[T]) Total() int { return m.Sum() }
func New() *Cart[int] { var local int; return nil }`,
    outline: [
      "5-5 constant Limit",
      "7-7 constant Empty",
      "9-9 type Cart",
      "10-10 method Cart.Total",
      "11-11 function New",
    ],
    imports: ["example.com/shop/money"],
    calls: "New Sum",
  },
  "cart.rs": {
    text: `use crate::money::{self, cents as c, tax::*};
pub mod lines;
pub struct Cart<T>(T);
impl<T> Cart<T> {
    pub fn total(&self) -> u32 { money::sum(self.lines()) }
}
const LIMIT: u32 = 3;
mod tests { fn works() { assert_eq!(c(1), 1); } }`,
    outline: [
      "3-3 type Cart",
      "5-5 method Cart.total",
      "7-7 constant LIMIT",
      "8-8 module tests",
      "8-8 function tests.works",
    ],
    imports: ["crate money", "crate::money cents", "crate::money::tax *", "self::lines"],
    calls: "sum lines assert_eq c",
  },
  "cart.c": {
    text: `#include <shop/money.h>
#define LIMIT "/*" /* #define NOT 1 */
#define twice(x) (2 * (x))
typedef struct cart { int n; } cart_t;
static const struct ops cart_ops = {
	.total = total,
};
static __always_inline __alloc_size(1) struct cart ** __init find(int __user *id)
{
	for_each_cart(cart) {
		cart->close(lookup(id));
	}
}
int declared(void);`,
    outline: [
      "2-2 constant LIMIT",
      "3-3 function twice",
      "4-4 type cart_t",
      "4-4 type cart",
      "5-7 constant cart_ops",
      "8-13 function find",
    ],
    imports: ["shop/money.h"],
    calls: "close lookup",
  },
  "cart.h": {
    text: `#include "money.h"
namespace shop {
class SHOP_EXPORT Cart {
 public:
  int size() const { return util::count(lines); }
};
const Money& Cart::total() {
  return make<Money>(new Line());
}
}`,
    outline: ["2-10 module shop", "3-6 class shop.Cart", "5-5 method Cart.size", "7-9 method Cart.total"],
    imports: ["money.h"],
    calls: "count make Line",
  },
  "Cart.cs": {
    text: `using Shop.Money;
namespace Shop.Carts;
public class Cart {
  public int Size { get; }
  public int Total() => lines.Sum<int>(new Tax());
}`,
    outline: ["3-6 class Cart", "4-4 method Cart.Size", "5-5 method Cart.Total"],
    imports: ["Shop.Money"],
    calls: "Sum Tax",
  },
  "cart.rb": {
    text: `require "shop/money"
require_relative "tax"
module Shop
  class Cart < Base
    LIMIT = 3
    def self.empty?
      Money.new(lines.sum)
    end
  end
end`,
    outline: ["3-10 module Shop", "4-9 class Shop.Cart", "5-5 constant Cart.LIMIT", "6-8 method Cart.empty?"],
    imports: ["shop/money", "./tax"],
    calls: "require require_relative Money new sum",
  },
  "main.tf": {
    text: `variable "region" {}
resource "aws_s3_bucket" "logs" {
  bucket = var.region
}
module "network" {
  source = "./modules/network"
}
locals {
  prefix = "shop"
}`,
    outline: [
      "1-1 constant variable.region",
      "2-4 resource aws_s3_bucket.logs",
      "5-7 module module.network",
      "9-9 constant locals.prefix",
    ],
    imports: ["./modules/network"],
    calls: "region",
  },
  "schema.sql": {
    text: `-- create table nothing
CREATE TABLE IF NOT EXISTS shop."Orders" (
  note text default 'create view x;'
);
create or replace function total_of(id int) returns int as $$
begin
  return rounded(1) from orders;
end $$ language plpgsql;
grant all on x to y;`,
    outline: ["2-4 table shop.Orders", "5-8 function total_of"],
    imports: [],
    calls: "rounded orders",
  },
};
