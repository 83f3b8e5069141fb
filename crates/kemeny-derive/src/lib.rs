//! Derives `kemeny_commands::Options` from a struct's fields and their documentation.

use proc_macro::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Attribute, Expr, ExprLit, Ident, ItemStruct, Lit, Meta};

/// Makes each field an option, whose help is the field's documentation.
///
/// `#[option(value = "N", required)]` calls the methods `value("N")` and `required()` of the field's `Parameter`.
/// `#[option(group)]` takes in all the options of the field's own type, and calls any other methods on each of them.
/// The struct also gets a `Default`, in which every option is left out.
#[proc_macro_derive(Options, attributes(option))]
pub fn derive_options(input: TokenStream) -> TokenStream {
    let input = syn::parse_macro_input!(input as ItemStruct);
    expand(&input).unwrap_or_else(|error| error.into_compile_error().into())
}

fn expand(input: &ItemStruct) -> syn::Result<TokenStream> {
    let mut parameters = Vec::new();
    let mut fields = Vec::new();
    for field in &input.fields {
        let ident = field.ident.as_ref().ok_or_else(|| syn::Error::new_spanned(field, "an option needs a name"))?;
        let name = ident.unraw().to_string();
        let field_type = &field.ty;
        let help = documentation(&field.attrs);
        let mut settings = settings(&field.attrs)?;
        let is_group = settings.first().is_some_and(|(method, _)| method == "group");
        if is_group {
            settings.remove(0);
        }
        let calls = settings.iter().map(|(method, value)| quote!(.#method(#value)));
        if is_group {
            parameters.push(quote! {
                for parameter in <#field_type as crate::Options>::parameters() {
                    all.push(parameter #(#calls)*);
                }
            });
            fields.push(quote!(#ident: crate::Options::read(arguments)?));
        } else {
            parameters.push(quote!(all.push(crate::Parameter::new::<#field_type>(#name, #help) #(#calls)*);));
            fields.push(match settings.iter().find(|(method, _)| method == "default") {
                Some((_, default)) => quote!(#ident: arguments.take_or(#name, #default)?),
                None => quote!(#ident: arguments.take(#name)?.unwrap_or_default()),
            });
        }
    }
    let name = &input.ident;
    let about = documentation(&input.attrs);
    let expanded = quote! {
        impl crate::Options for #name {
            const ABOUT: &'static str = #about;

            #[allow(unused_mut, clippy::vec_init_then_push)]
            fn parameters() -> Vec<crate::Parameter> {
                let mut all = Vec::new();
                #(#parameters)*
                all
            }

            #[allow(unused_variables)]
            fn read(arguments: &mut crate::Arguments) -> ::kemeny::Result<Self> {
                Ok(Self { #(#fields),* })
            }
        }

        impl Default for #name {
            fn default() -> Self {
                crate::Options::read(&mut crate::Arguments::default()).expect("each default can be read")
            }
        }
    };
    Ok(expanded.into())
}

/// The names in `#[option(…)]`, each with any value.
fn settings(attributes: &[Attribute]) -> syn::Result<Vec<(Ident, Option<Expr>)>> {
    let mut settings = Vec::new();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("option")) {
        attribute.parse_nested_meta(|setting| {
            let value = if setting.input.peek(syn::Token![=]) { Some(setting.value()?.parse()?) } else { None };
            settings.push((setting.path.require_ident()?.clone(), value));
            Ok(())
        })?;
    }
    Ok(settings)
}

/// The first paragraph of a doc comment, on one line.
fn documentation(attributes: &[Attribute]) -> String {
    let mut lines = Vec::new();
    for attribute in attributes {
        if let Meta::NameValue(pair) = &attribute.meta
            && pair.path.is_ident("doc")
            && let Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) = &pair.value
        {
            lines.push(line.value().trim().to_owned());
        }
    }
    lines.into_iter().take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}
