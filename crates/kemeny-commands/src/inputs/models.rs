//! The named chains, from their parameters as text.

use kemeny::models::{self, Deck, Shuffle};
use kemeny::{Chain, Entry, Fraction};
use kemeny_io::{Error, Result};
use kemeny_prism::{Formula, step_chances};

/// Each model's name, its parameters with any defaults, and what it models.
pub const MODELS: [(&str, &str, &str); 13] = [
    ("gambler", "goal, up=0.5", "A fortune that goes up or down by 1 until it is 0 or the goal"),
    ("diffusion", "size", "A fair walk on 0 to size that holds at both ends"),
    ("birth-death", "size, up, down", "A queue on 0 to size; up and down are numbers or formulas in k"),
    ("reid-landau", "size", "Radiation damage: from l, up with chance l/size; both ends absorb"),
    ("selfing", "", "The genotype of a plant that fertilises itself"),
    ("random-mating", "frequency", "A genotype down the generations, where allele A has this frequency"),
    ("wright-fisher", "size, selection=0", "The copies of an allele of fitness 1 + selection among size genes"),
    ("ehrenfest", "size", "The balls in one of two urns, when one at a time changes sides"),
    ("coupons", "size", "The different coupons collected, out of size"),
    ("knight", "size=8", "A knight that moves at random on a chessboard"),
    ("top-to-random", "cards", "A deck whose top card is put back anywhere"),
    ("riffle", "cards", "A deck that is cut and interleaved"),
    ("weather", "", "Dry and wet January days at Snoqualmie Falls"),
];

/// A named chain with its parameters.
pub(crate) struct Model<'a> {
    name: &'static str,
    values: Vec<(&'static str, &'a str)>,
}

impl<'a> Model<'a> {
    pub fn new(name: &str, given: &'a [(String, String)]) -> Result<Self> {
        let Some(&(name, parameters, _)) =
            MODELS.iter().find(|model| model.0.eq_ignore_ascii_case(&name.replace('_', "-")))
        else {
            return Err(Error::new(format!(
                "there is no such model; there are {}",
                MODELS.map(|model| model.0).join(", ")
            )));
        };
        let declared = || {
            parameters
                .split(", ")
                .filter(|text| !text.is_empty())
                .map(|text| text.split_once('=').unwrap_or((text, "")))
        };
        if let Some((odd, _)) = given.iter().find(|(key, _)| declared().all(|(own, _)| own != key)) {
            return Err(Error::new(format!(
                "there is no parameter '{odd}'; the model has {}",
                if parameters.is_empty() { "none" } else { parameters }
            )));
        }
        let value = |(key, default): (&'static str, &'a str)| match given.iter().rfind(|(own, _)| own == key) {
            None if default.is_empty() => Err(Error::new(format!("the model needs `set={key}=…`"))),
            found => Ok((key, found.map_or(default, |(_, value)| value))),
        };
        Ok(Self { name, values: declared().map(value).collect::<Result<_>>()? })
    }

    fn number(&self, rank: usize) -> Result<Fraction> {
        let (key, text) = self.values[rank];
        Fraction::parse(text).map_err(|fault| Error::new(format!("{key}, '{text}', {fault}")))
    }

    fn size(&self) -> Result<usize> {
        self.number(0)?
            .to_string()
            .parse()
            .map_err(|_| Error::new(format!("{} must be a whole number of 0 or more", self.values[0].0)))
    }

    pub fn deck(&self, exact: bool) -> Result<Option<Deck>> {
        let shuffle = match self.name {
            "top-to-random" => Shuffle::TopToRandom,
            "riffle" => Shuffle::Riffle,
            _ => return Ok(None),
        };
        Ok(Some(Deck::new(shuffle, self.size()?, exact)?))
    }

    pub fn chain(&self, exact: bool) -> Result<Chain> {
        Ok(match self.name {
            _ if let Some(deck) = self.deck(exact)? => deck.chain(),
            "gambler" => models::gambler(self.size()?, &self.number(1)?, exact),
            "diffusion" => models::diffusion(self.size()?, exact),
            "birth-death" => {
                let up = Formula::in_k(self.values[1].1)?;
                let down = Formula::in_k(self.values[2].1)?;
                let size = self.size()?;
                let chances = |k| step_chances((k < size).then_some(&up), (k > 0).then_some(&down), k, exact);
                models::birth_death(size, exact, chances)
            }
            "reid-landau" => models::reid_landau(self.size()?, exact),
            "selfing" => models::selfing(exact),
            "random-mating" => models::random_mating(&self.number(0)?, exact),
            "wright-fisher" => models::wright_fisher(self.size()?, &self.number(1)?, exact),
            "ehrenfest" => models::ehrenfest(self.size()?, exact),
            "coupons" => models::coupons(self.size()?, exact),
            "knight" => models::knight(self.size()?, exact),
            "weather" => models::weather(exact),
            name => unreachable!("{name} is listed and not built"),
        }?)
    }
}
