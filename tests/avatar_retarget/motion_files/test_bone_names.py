import pytest

from avatar_retarget.loading.bone_names import find_bones

# The trunk, an arm and a leg, each from the root outwards. A star marks a node that is no humanoid bone.
RIGS = {
    "mixamo": (
        "*Armature mixamorig:Hips mixamorig:Spine mixamorig:Spine1 mixamorig:Spine2",
        "mixamorig:Neck mixamorig:Head *mixamorig:HeadTop_End",
        "m:{Side}Shoulder m:{Side}Arm m:{Side}ForeArm m:{Side}Hand",
        "m:{Side}UpLeg m:{Side}Leg m:{Side}Foot m:{Side}ToeBase *m:{Side}Toe_End",
    ),
    "unreal": (
        "*root pelvis spine_01 spine_02 *spine_03 spine_04",
        "neck_01 *neck_02 head",
        "clavicle_{s} upperarm_{s} lowerarm_{s} hand_{s}",
        "thigh_{s} calf_{s} foot_{s} ball_{s}",
    ),
    "blender": (
        "DEF-hips DEF-spine.001 DEF-spine.002 DEF-spine.003",
        "DEF-neck DEF-head",
        "DEF-shoulder.{S} DEF-upper_arm.{S} *DEF-upper_arm.{S}.001 DEF-forearm.{S} DEF-hand.{S}",
        "DEF-thigh.{S} *DEF-thigh.{S}.001 DEF-shin.{S} DEF-foot.{S} DEF-toe.{S}",
    ),
    "joints": (
        "Hips lowerback Chest Chest2",
        "Neck Head",
        "{Side}Collar {Side}Shoulder {Side}Elbow {Side}Wrist *{s}hand",
        "*{S}HipJoint {Side}Hip {Side}Knee {Side}Ankle {Side}Toe",
    ),
    "anatomical": (
        "root lowerback upperback thorax",
        "lowerneck *upperneck head",
        "{s}clavicle {s}humerus {s}radius {s}wrist",
        "*{s}hipjoint {s}femur {s}tibia {s}foot {s}toes",
    ),
}


@pytest.mark.parametrize("rig", RIGS)
def test_each_rig_is_understood(rig):
    names, parents, expected = [], [], {}

    def hang(parent, chain, bones):
        bones = iter(bones)
        for name in chain.split():
            names.append(name.lstrip("*"))
            parents.append(parent)
            parent = len(names) - 1
            if not name.startswith("*"):
                expected[next(bones)] = parent

    trunk, neck, arm, leg = RIGS[rig]
    hang(-1, "*ik_foot_l *ik_hand_r", ())
    hang(-1, trunk, ("hips", "spine", "chest", "upperChest"))
    hang(expected["upperChest"], neck, ("neck", "head"))
    for side in ("left", "right"):
        words = {"Side": side.title(), "S": side[0].upper(), "s": side[0]}
        for parent, chain, parts in (
            ("upperChest", arm, ("Shoulder", "UpperArm", "LowerArm", "Hand")),
            ("hips", leg, ("UpperLeg", "LowerLeg", "Foot", "Toes")),
        ):
            hang(expected[parent], chain.format(**words), [side + part for part in parts])
    hang(
        expected["leftHand"],
        "*index_metacarpal_l LeftHandIndex1 f_index.02.L lIndex3 *LeftHandIndex4",
        ("leftIndexProximal", "leftIndexIntermediate", "leftIndexDistal"),
    )
    assert find_bones(names, parents) == expected
