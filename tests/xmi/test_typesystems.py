import pytest

from cas_annotators.dialects import descriptors, types

# What each stock descriptor lacks of ours. Nothing that it lacks is written to a file or Cas that has it.
LACKS = {
    "ctakes-3.1.1": {"Markable", "CollectionTextRelationIdentifiedAnnotationRelation"},
    "ctakes-4.0.0": set(),
    "ctakes-6.0.0": set(),
    "ctakes-main": set(),
    "clamp": {"Markable", "CollectionTextRelationIdentifiedAnnotationRelation", "originalText", "preferredText"},
    "clamp-1.2.1": {"Markable", "CollectionTextRelationIdentifiedAnnotationRelation", "originalText", "preferredText"},
}


def shape(feature):
    return feature.rangeType.name, getattr(feature.elementType, "name", None), bool(feature.multipleReferencesAllowed)


@pytest.mark.parametrize("name", LACKS)
def test_our_descriptors_agree_with_the_stock_ones(name, stock):
    theirs, missing = stock(name), set()
    for ours in descriptors.stock().get_types():
        if not theirs.contains_type(ours.name):
            missing.add(ours.short_name)
            continue
        assert theirs.get_type(ours.name).supertype.name == ours.supertype.name
        for feature in ours.features:
            if same := theirs.get_type(ours.name).get_feature(feature.name):
                assert shape(same) == shape(feature), (ours.name, feature.name)
            else:
                missing.add(feature.name)
    clamp_types = set() if name.startswith("clamp") else {"ClampNameEntityUIMA", "ClampRelationUIMA"}
    assert missing == LACKS[name] | clamp_types


def test_every_name_that_we_use_is_declared():
    names = {name for name in vars(types).values() if isinstance(name, str)}
    used = {name for name in names if name.startswith((f"{types.CTAKES}.", f"{types.CLAMP}."))}
    assert len(used) > 20
    assert used <= {type_.name for type_ in descriptors.stock().get_types()}
