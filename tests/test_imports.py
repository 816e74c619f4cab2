import ast
import subprocess
import sys

from making import ROOT

# Each part may import only those on later lines.
LAYERS = [
    {"__main__"},
    {"cli"},
    {"server", "integrations"},
    {"training", "evaluation"},
    {"corpus"},
    {"extraction"},
    {"compounds", "documents"},
    {"text", "image", "networks", "output"},
    {"chemistry"},
    {"boxes", "model_folder", "runtime"},
    {"results", "files"},
    {"errors"},
]
# The networks and the code that runs them share their constants.
SIDEWAYS = {
    ("training", "evaluation"),
    ("evaluation", "training"),
    ("networks", "text"),
    ("networks", "image"),
    ("text", "networks"),
}
# Results draw themselves in a notebook, importing what they need only then.
UPWARDS = {("results", "output"), ("results", "chemistry")}


def test_imports_point_one_way():
    depth = {part: number for number, layer in enumerate(LAYERS) for part in layer}
    wrong = set()
    for path in (ROOT / "chemner").rglob("*.py"):
        own = path.relative_to(ROOT / "chemner").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if (
                own != "__init__"
                and isinstance(node, ast.ImportFrom)
                and node.module.startswith("chemner")
            ):
                for part in node.module.split(".")[1:2] or [name.name for name in node.names]:
                    if part not in (own, "__version__") and depth[part] <= depth[own]:
                        wrong.add((own, part))
    assert wrong <= SIDEWAYS | UPWARDS


def test_each_step_loads_only_what_it_needs():
    program = """
import sys, chemner
assert not {"onnxruntime", "numpy", "rdkit"} & sys.modules.keys()
chemner.tag("aspirin")
assert not {"rdkit", "cv2"} & sys.modules.keys()
chemner.extract("examples/paper.pdf")
assert not {"torch", "transformers", "chemner.training", "chemner.evaluation"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True)
