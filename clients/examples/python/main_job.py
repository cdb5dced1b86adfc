"""Usage: main_job.py FOLDER USER_ID. Learns from the reviews there, and asks both questions."""

import sys

import maitre

with maitre.connect() as client:
    print(client.import_files("mine", sys.argv[1]).review_count, "reviews")
    for task in ("HOURS", "TASTE"):
        model = client.wait(client.train(task=task, dataset="mine")).model
        print("trained", model.name, "version", model.version)
    for week in client.batch_predict_hours(selection="MISSING"):
        print(week.name, "is open", week.opening_hours)
    for pick in client.recommend(user_id=sys.argv[2], limit=5).recommendations:
        print(f"{pick.like_probability:.0%} likely to like {pick.name}")
