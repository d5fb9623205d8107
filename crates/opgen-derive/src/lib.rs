//! `#[derive(Decode)]`: a spec struct's decoder and key table, so that a key is declared once.
//!
//! The struct carries `#[key(table = "an op's entry")]`, the name that messages use for it. Each
//! field is a key, documented by its doc comment, and required unless it is an `Option` or says:
//!
//! - `#[key(default)]`: an absent key gives the type's default;
//! - `#[key(required)]`: an `Option` that is `None` only in a struct recovered from a fault;
//! - `#[key(rest)]`: the field, an `Entries`, takes all keys that the user names.
//!
//! `#[key(name = "else")]` spells a key that cannot be a field, and `#[key(forwarded)]` marks one
//! that is copied to the per-version YAML.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Data, DeriveInput, Expr, Field, GenericArgument, Lit, LitStr, PathArguments, Type};

#[proc_macro_derive(Decode, attributes(key))]
pub fn derive_decode(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand(&syn::parse_macro_input!(input as DeriveInput))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let Data::Struct(data) = &input.data else {
        return Err(syn::Error::new_spanned(input, "only structs derive `Decode`"));
    };
    let Some(table) = Options::parse(&input.attrs)?.table else {
        return Err(syn::Error::new_spanned(input, "missing `#[key(table = \"...\")]`"));
    };
    let (mut keys, mut rest, mut reads, mut values) = (Vec::new(), quote!(None), Vec::new(), Vec::new());
    for field in &data.fields {
        let options = Options::parse(&field.attrs)?;
        let (key, read, value) = expand_field(field, &options);
        if options.rest {
            rest = quote!(Some(#key));
        } else {
            keys.push(key);
        }
        reads.push(read);
        values.push(value);
    }
    let (name, doc) = (&input.ident, doc_of(&input.attrs));
    let fields: Vec<_> = data.fields.iter().map(|field| &field.ident).collect();
    Ok(quote! {
        const _: () = {
            use ::opgen_syntax::decode::{Decode, Fields, Key, KeyTable, Recover, Recovered, Shape};

            impl #name {
                pub const KEYS: &'static KeyTable = &KeyTable { name: #table, doc: #doc, keys: &[#(#keys),*], rest: #rest };
            }

            impl Recover for #name {
                fn recover(node: &::opgen_syntax::yaml::Node, report: &mut ::opgen_syntax::Diagnostics) -> Option<Recovered<Self>> {
                    let fields = Fields::new(Self::KEYS, node, report)?;
                    // Every field is read before any failure returns, so that all faults are reported.
                    #(let #fields = #reads;)*
                    let mut lost = fields.lost();
                    Some(Recovered { value: Self { #(#fields: #values),* }, lost })
                }
            }

            impl Decode for #name {
                fn decode(node: &::opgen_syntax::yaml::Node, report: &mut ::opgen_syntax::Diagnostics) -> Option<Self> {
                    Self::recover(node, report)?.whole()
                }

                fn shape() -> Shape {
                    Shape::KeyTable(Self::KEYS)
                }
            }
        };
    })
}

/// The field's row in the key table, the expression that reads it, and its value once it is read.
fn expand_field(field: &Field, options: &Options) -> (TokenStream, TokenStream, TokenStream) {
    let ident = field.ident.as_ref().map(ToString::to_string).unwrap_or_default();
    let name = options.name.clone().unwrap_or(ident);
    let optional = inside_option(&field.ty);
    let is_essential = optional.is_none() && !options.default && !options.rest;
    let required = is_essential || options.required;
    let read = if options.rest {
        quote!(fields.rest(report))
    } else if options.default {
        quote!(fields.optional(#name, report).map(Option::unwrap_or_default))
    } else if options.required {
        quote!(fields.required(#name, report).map(Some))
    } else if required {
        quote!(fields.required(#name, report))
    } else {
        quote!(fields.optional(#name, report))
    };
    let variable = &field.ident;
    let value = if is_essential { quote!(#variable?) } else { quote!(lost.or_default(#name, #variable)) };
    let (ty, doc, forwarded) = (optional.unwrap_or(&field.ty), doc_of(&field.attrs), options.forwarded);
    (
        quote!(Key { name: #name, doc: #doc, required: #required, forwarded: #forwarded, shape: <#ty as Decode>::shape }),
        read,
        value,
    )
}

#[derive(Default)]
struct Options {
    table: Option<String>,
    name: Option<String>,
    default: bool,
    required: bool,
    rest: bool,
    forwarded: bool,
}

impl Options {
    fn parse(attributes: &[Attribute]) -> syn::Result<Self> {
        let mut options = Self::default();
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("key")) {
            attribute.parse_nested_meta(|meta| {
                match meta.path.require_ident()?.to_string().as_str() {
                    "table" => options.table = Some(meta.value()?.parse::<LitStr>()?.value()),
                    "name" => options.name = Some(meta.value()?.parse::<LitStr>()?.value()),
                    "default" => options.default = true,
                    "required" => options.required = true,
                    "rest" => options.rest = true,
                    "forwarded" => options.forwarded = true,
                    _ => return Err(meta.error("unknown option")),
                }
                Ok(())
            })?;
        }
        Ok(options)
    }
}

fn doc_of(attributes: &[Attribute]) -> String {
    let line = |attribute: &Attribute| match &attribute.meta.require_name_value().ok()?.value {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(line), .. }) => Some(line.value().trim().to_owned()),
        _ => None,
    };
    attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("doc"))
        .filter_map(line)
        .collect::<Vec<_>>()
        .join(" ")
}

fn inside_option(ty: &Type) -> Option<&Type> {
    let Type::Path(path) = ty else { return None };
    let last = path.path.segments.last().filter(|segment| segment.ident == "Option")?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    match arguments.args.first()? {
        GenericArgument::Type(inner) => Some(inner),
        _ => None,
    }
}
