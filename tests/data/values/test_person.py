import pytest

from pagetag.data.values import person_names, value_key


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("［美］彼得·圣吉 著", ["彼得·圣吉"]),
        ("[美]彼得•圣吉著；林晚舟、陶明译", ["彼得•圣吉", "林晚舟", "陶明"]),
        ("(英)简·奥斯汀 (法)薇依 等编著", ["简·奥斯汀", "薇依"]),
        ("作者：林晚舟,陶明", ["林晚舟", "陶明"]),
        ("林晚舟 张三", ["林晚舟", "张三"]),
        ("林晚舟/文 陶明/图", ["林晚舟", "陶明"]),
        ("陶文", ["陶文"]),
        ("王著", ["王著"]),
        ("上海翻译组", ["上海翻译组"]),
        ("村上 春樹 (著)", ["村上 春樹"]),
        ("村上, 春樹, 1949-", ["村上, 春樹"]),
        ("한강 지음", ["한강"]),
        ("by Ann Lee (Author), Bo Park (Illustrator)", ["Ann Lee", "Bo Park"]),
        ("Edited by Ann Lee & J. R. Park, eds.", ["Ann Lee", "J. R. Park"]),
        ("Ann Lee, Bo Park, and Cy Young et al.", ["Ann Lee", "Bo Park", "Cy Young"]),
        ("Ann Lee / Bo Park; Cy Young", ["Ann Lee", "Bo Park", "Cy Young"]),
        ("Austen, Jane, 1775-1817.", ["Austen, Jane"]),
        ("Thiel, Peter A., author.", ["Thiel, Peter A."]),
        ("García Márquez, Gabriel (1927-2014)", ["García Márquez, Gabriel"]),
        ("de Beauvoir, Simone", ["de Beauvoir, Simone"]),
        ("Lee, A., Park, B. J.", ["Lee, A.", "Park, B. J."]),
        ("Martin Luther King, Jr., Ann Lee", ["Martin Luther King, Jr.", "Ann Lee"]),
        ("Robert (Bob) Lee", ["Robert (Bob) Lee"]),
        ("Ed Park", ["Ed Park"]),
        ("Lee, Ed", ["Lee, Ed"]),
        ("Von Jan Weiler und Ann Lee", ["Jan Weiler", "Ann Lee"]),
        ("José Ortega y Gasset", ["José Ortega y Gasset"]),
        ("Ana Ruiz y Luis Paz", ["Ana Ruiz", "Luis Paz"]),
        ("Department of Health and Welfare", ["Department of Health and Welfare"]),
        ("کورانی، علی", ["کورانی، علی"]),
        ("(Author)", []),
        ("2013", []),
    ],
)
def test_each_name_is_found_without_its_role(text, names):
    assert [text[start:end] for start, end in person_names(text)] == names


def test_an_inverted_name_is_the_same_person():
    assert value_key("person", "WEILER, Jan") == value_key("person", "Jan Weiler")
    assert value_key("person", "Jan Weiler") != value_key("person", "Jana Weiler")
