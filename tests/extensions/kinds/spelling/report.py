from benchmark_assets.report.section import Section
from benchmark_assets.report.table import Table


def section(experiment, answers, accuracy):
    sql = "select strategy, max(letters)::text from attempts where suite = ? and correct group by all"
    found = answers.results.connection.execute(sql, [answers.results.suite]).fetchall()
    return Section(accuracy, [Table("Longest word reversed", ["Strategy", "Letters"], found, labels=1)])
