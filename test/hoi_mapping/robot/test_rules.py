from hoi_mapping.robot.rules import unknown_class_warnings
from hoi_mapping.settings.robot import Rule


def test_a_rule_that_could_never_fire_gets_a_suggestion():
    rules = (
        Rule(do="keep_away", activity="calling", object="cell phone"),
        Rule(do="keep_away", activity="Calling"),
        Rule(do="keep_away", activity="calling", object="phone"),
        Rule(do="prefer_quiet"),
    )
    verb, thing = unknown_class_warnings(rules)
    assert "rule 2" in verb and "did you mean 'calling'?" in verb
    assert "rule 3" in thing and "did you mean 'cell phone'?" in thing
