//! Running any command by its name.

use std::sync::LazyLock;

use kemeny::{Part, Share};
use kemeny_commands::commands::simulate::Paths;
use kemeny_commands::{
    Common, Context, Definition, Given, Kind, Options, Output, Parameter, Place, Request, definitions,
};
use numpy::{PyArray2, PyArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyTuple};

use crate::answer::{Answer, to_python, wrapped};
use crate::convert::{Converter, cells};
use crate::data::Fitted;
use crate::error::{Result, invalid, warn};
use crate::job::Job;
use crate::labels::Objects;

static COMMON: LazyLock<Vec<Parameter>> = LazyLock::new(Common::parameters);

fn definition(name: &str) -> Result<&'static Definition> {
    let found = definitions().iter().find(|definition| definition.name == name);
    found.map_or_else(|| invalid(format!("there is no command '{name}'")), Ok)
}

/// A command's parameters as Python has them: those of every command, and then its own.
fn parameters(definition: &Definition) -> impl Iterator<Item = &Parameter> {
    COMMON.iter().chain(&definition.parameters).filter(|parameter| parameter.in_python != Place::Absent)
}

/// A call's arguments.
enum Source<'a, 'py> {
    /// In the order of [`parameters`], which is quickest, with how many have been taken.
    InOrder(&'a Bound<'py, PyTuple>, usize),
    ByName(&'a Bound<'py, PyDict>),
}

impl Source<'_, '_> {
    /// What was given for each of these parameters.
    fn take(&mut self, parameters: &[Parameter], converter: &mut Converter) -> Result<Vec<Option<Given>>> {
        let mut all = Vec::new();
        all.resize_with(parameters.len(), || None);
        for (parameter, given) in parameters.iter().zip(&mut all) {
            match self {
                _ if parameter.in_python == Place::Absent => {}
                Self::ByName(named) => *given = converter.given(parameter, named.get_item(parameter.name)?)?,
                Self::InOrder(values, taken) => {
                    let value = values.get_borrowed_item(*taken)?;
                    *taken += 1;
                    // Most arguments have their defaults, and are passed over without a conversion.
                    let is_unset = parameter.kind == Kind::Flag && value.is(&*PyBool::new(value.py(), false));
                    if !value.is_none() && !is_unset {
                        *given = converter.given(parameter, Some(value.to_owned()))?;
                    }
                }
            }
        }
        Ok(all)
    }
}

/// A command with its arguments, ready to run.
struct Call {
    request: Box<dyn Request>,
    context: Context,
    job: Job,
    objects: Objects,
}

impl Call {
    fn new(name: &str, arguments: &Bound<PyAny>) -> Result<Self> {
        let definition = definition(name)?;
        let mut source = match arguments.cast::<PyTuple>() {
            Ok(tuple) => Source::InOrder(tuple, 0),
            Err(_) => Source::ByName(arguments.cast().map_err(PyErr::from)?),
        };
        let mut converter = Converter::default();
        let common = Common::read(&mut source.take(&COMMON, &mut converter)?.into())?;
        converter.exact = common.is_exact();
        let given = source.take(&definition.parameters, &mut converter)?;
        let request = definition.request(given)?;

        let threads = common.thread_count()?;
        let is_brief = request.is_brief() && common.method.is_none() && !common.exact;
        let job = if is_brief { Job::Inline } else { Job::watched(threads, converter.caught.unwrap_or_default()) };
        Ok(Self { request, context: common.context(job.monitor())?, job, objects: converter.objects })
    }
}

/// Runs a command, and gives its answer as an instance of `result`. With an `executor`, the package shares out the work,
/// and calls again with the `parts` that were made.
#[pyfunction]
#[pyo3(signature = (name, result, arguments, executor=None, parts=None))]
pub fn run<'py>(
    name: &str,
    result: &Bound<'py, PyAny>,
    arguments: &Bound<'py, PyAny>,
    executor: Option<&Bound<'py, PyAny>>,
    parts: Option<Vec<Bound<PyBytes>>>,
) -> Result<Bound<'py, PyAny>> {
    let py = arguments.py();
    if let Some(executor) = executor {
        let named = PyDict::new(py);
        for (parameter, value) in parameters(definition(name)?).zip(arguments.try_iter()?) {
            named.set_item(parameter.name, value?)?;
        }
        return Ok(py.import("kemeny._cluster")?.call_method1("run", (name, result, named, executor))?);
    }
    let Call { request, mut context, job, objects } = Call::new(name, arguments)?;
    if let Some(parts) = parts {
        context.share = Share::Made(parts.iter().map(|part| part.as_bytes().to_vec()).collect());
    }
    let output = job.run(py, || request.execute(&context));
    warn(py, context.take_notices().iter().map(|notice| &notice.text))?;
    Ok(match output? {
        Output::Answer(answer) => wrapped(result, intern!(py, "_answer"), Answer::new(answer, job, objects))?,
        Output::Fit(answer, fit) => {
            (Answer::new(answer, job, objects.clone()), Fitted { fit, objects }).into_bound_py_any(py)?
        }
        Output::Paths(paths) => array_of_paths(py, &paths, &job)?,
        Output::StoppedPaths(paths) => to_python(py, paths, &objects)?,
        Output::Responses(table) => cells(py, &table)?,
    })
}

/// NumPy owns the array from the start, so that it is filled in place.
fn array_of_paths<'py>(py: Python<'py>, paths: &Paths, job: &Job) -> Result<Bound<'py, PyAny>> {
    let array = PyArray2::<u32>::zeros(py, paths.shape()?, false);
    let mut writer = array.readwrite();
    let rows = writer.as_slice_mut().expect("a new array is contiguous");
    job.run(py, || paths.fill(rows))?;
    Ok(array.call_method1("view", ("int32",))?)
}

/// Whether the command's work can be shared out.
#[pyfunction]
pub fn has_parts(name: &str, arguments: &Bound<PyAny>) -> Result<bool> {
    Ok(Call::new(name, arguments)?.request.has_parts())
}

/// One of `count` parts of the command's work, unless there is too little for it to have any.
#[pyfunction]
pub fn make_part(name: &str, arguments: &Bound<PyAny>, index: usize, count: usize) -> Result<Option<Vec<u8>>> {
    let Call { request, context, job, .. } = Call::new(name, arguments)?;
    job.run(arguments.py(), || request.make_part(Part::new(index, count), context))
}
