MEASURED = {"letters": int}
