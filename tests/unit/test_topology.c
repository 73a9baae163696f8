#include "base/hostlist.h"
#include "model/topology.h"
#include "support/unit.h"

static const char *leaves(struct arena *arena, const char *text)
{
    struct topology topology;
    struct pl_error err;
    if (topology_parse(text, arena, &topology, &err) < 0)
        return arena_strdup(arena, err.text);
    struct text found = { 0 };
    for (size_t i = 0; i < topology.count; i++)
        if (topology.switches[i].level == 1)
            text_printf(&found, "%s:%s ", topology.switches[i].name,
                        hostlist_compress(&topology.switches[i].nodes, arena));
    return text_finish(&found, arena);
}

static void every_spelling_gives_the_same_leaves(void **state)
{
    const char *spellings[] = {
        "SwitchName=s1 Nodes=n[1-2]\nSwitchName=s2 Nodes=n3\nSwitchName=top Switches=s[1-2]",
        UTF8_BOM "# racks\r\n\r\nswitchname = s1\tNODES=\"n1,n2\" # first\r\nSwitchName=s2 \\\r\n "
                 "Nodes=n3\r\n",
        "SwitchName=s1 Level=0 LinkSpeed=1 Nodes=n[1-2]\nSwitchName=s2 Level=0 LinkSpeed=1 "
        "Nodes=n3\n"
        "SwitchName=top Level=1 LinkSpeed=1 Nodes=n[1-3] Switches=s[1-2]\n",
        "# racks\rSwitchName=s1 Nodes=n[1-2]\rSwitchName=s2 Nodes=n3\r",
    };
    for (size_t i = 0; i < 4; i++)
        assert_string_equal(leaves(*state, spellings[i]), "s1:n[1-2] s2:n3 ");
}

static void a_mistake_is_named_with_its_line(void **state)
{
    assert_contains(leaves(*state, "\nSwitch=s1 Nodes=n1"), "line 2: expected SwitchName");
    assert_contains(leaves(*state, "SwitchName=s1 Node=n1"), "line 1: switch s1 has neither");
    assert_contains(leaves(*state, "SwitchName=s1 Nodes=n1, n2"),
                    "line 1: \"n2\" is not KEY=VALUE");
    assert_contains(leaves(*state, "SwitchName=s1 Nodes=n[2-1]"), "runs backwards");
    assert_contains(leaves(*state, "\r\n\r\nSwitchName= Nodes=n1"),
                    "line 3: the switch has no name");
    assert_contains(leaves(*state, "SwitchName=s1" NO_BREAK_SPACE "Nodes=n1"), "no-break space");
}

int main(void)
{
    struct arena *arena = arena_create();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(every_spelling_gives_the_same_leaves, arena),
        cmocka_unit_test_prestate(a_mistake_is_named_with_its_line, arena),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_destroy(arena);
    return failures;
}
