"""`--from` with a Git revision."""

from tests.gate.repositories import DESTROYED, ENV, ORDERS, SHOP, UNCHANGED
from tests.world import bucket


def test_a_removed_claim_is_placed_in_its_revision(repository, monkeypatch):
    repository.commit(SHOP)
    monkeypatch.chdir("shop")

    assert repository.change({"shop/orders.yaml": None}) == DESTROYED
    assert repository.report["changes"][0]["file"] == "HEAD:shop/orders.yaml"


def test_a_path_may_be_in_only_one_of_the_revisions(repository):
    assert repository.commit({}).change(SHOP, path="shop").status == 0
    assert repository.commit({}).change({"shop": None}, path="shop").changes[0] == "destroy orders"
    assert "shpo: cannot be read" in repository.run("plan", "--from", "HEAD", "shpo").stderr


def test_three_dots_leave_out_what_the_other_branch_has_gained(repository):
    repository.commit(SHOP).git("branch", "change")
    repository.commit({"shop/new.yaml": bucket()}).git("switch", "--quiet", "change")

    assert [repository.run("plan", "--from", each, ".").exit_code for each in ("main", "main...")] == [2, 0]


def test_attributes_hide_nothing_of_the_old_tree(repository):
    repository.commit(SHOP | {".gitattributes": "orders.yaml export-ignore\n"})

    assert repository.change({"shop/orders.yaml": None}) == DESTROYED


def test_a_copy_that_git_ignores_does_not_stand_in_for_a_claim(repository):
    repository.commit(SHOP | {".gitignore": "rendered/\n"})

    assert repository.change({"shop/orders.yaml": None, "rendered/orders.yaml": ORDERS}) == DESTROYED


def test_a_change_cannot_bring_a_folder_with_the_revisions_name(repository):
    repository.commit(SHOP).write({"shop/orders.yaml": None, "HEAD/empty.txt": ""})

    assert "both a path and a Git revision" in repository.failure()


def test_an_old_tree_inside_the_new_one_is_no_part_of_it(repository):
    repository.write(
        {f"old/{name}": content for name, content in SHOP.items()} | {"shop/environment.yaml": ENV}
    )

    assert repository.run("plan", "--from", "old", ".").stdout.startswith(
        "DESTROY  DatabaseClaim shop/orders\n"
    )


def test_an_unknown_revision_is_an_error(repository):
    result = repository.commit(SHOP).run("plan", "--from", "mian", ".")

    assert (result.exit_code, "nor a Git revision" in result.stderr) == (1, True)


def test_moving_a_submodule_that_is_not_checked_out_is_unseen(repository):
    def point_to(digit):
        repository.git("update-index", "--add", "--cacheinfo", f"160000,{digit * 40},vendor")

    (repository.top / "vendor").mkdir()
    point_to("1")
    repository.commit(SHOP)
    assert repository.change({}) == UNCHANGED

    point_to("2")
    assert repository.change({}) == (1, ["unseen vendor"])
