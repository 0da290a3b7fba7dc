"""Prints each stroke once, and names any that are missing. Usage: subscriber.py HOST PORT"""

import json
import sys

import paho.mqtt.client as mqtt

newest, missing = {}, set()  # a real MES keeps these in its database


def on_message(client, userdata, message):
    stroke = json.loads(message.payload)
    press, seq = stroke["press"], stroke["seq"]
    if gap := range(newest.setdefault(press, seq - 1) + 1, seq):
        missing.update((press, lost) for lost in gap[:100_000])  # a restore skips billions
        print(f"{press}: {gap[0]} to {gap[-1]} are missing; ask for a resend", file=sys.stderr)
    if seq > newest[press] or (press, seq) in missing:  # anything else is a duplicate
        newest[press] = max(newest[press], seq)
        missing.discard((press, seq))
        print(press, seq, stroke["tool"], stroke["wear"]["value"], flush=True)


client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2, "mes", clean_session=False)  # the broker queues for it
client.on_connect = lambda *_: client.subscribe("presswear/v1/+/stroke", qos=1)
client.on_message = on_message
client.connect(sys.argv[1], int(sys.argv[2]))
client.loop_forever()
