"""Sluice's topics from Python. Needs confluent-kafka, fastavro and the .avsc files."""

import io
import json
import os
from pathlib import Path

import fastavro
from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaException, Producer, TopicPartition
from fastavro.schema import fingerprint, to_parsing_canonical_form

KAFKA = {"bootstrap.servers": os.environ.get("SLUICE_BOOTSTRAP", "127.0.0.1:9092")}
PREFIX = "sluice."
MAGIC = b"\xc3\x01"
FILES = {path.stem: path for path in (Path(__file__).parents[2] / "schemas").rglob("*.avsc")}


def load(name):
    """One .avsc file, with each type that it names written out where it is first used."""
    seen = set()

    def expand(kind):
        if isinstance(kind, list):
            return [expand(branch) for branch in kind]
        if isinstance(kind, dict):
            nested = ("type", "fields", "items", "values")
            return {key: expand(value) if key in nested else value for key, value in kind.items()}
        if kind in FILES and kind not in seen:
            seen.add(kind)
            return expand(json.loads(FILES[kind].read_text()))
        return kind

    return expand(name)


def header(schema):
    """Of Avro's single-object encoding. fastavro gives the fingerprint little-endian, as is wanted."""
    return MAGIC + bytes.fromhex(fingerprint(to_parsing_canonical_form(schema), "CRC-64-AVRO"))


class Writer:
    def __init__(self, topic, type_name):
        self.topic, self.schema = PREFIX + topic, load(type_name)
        self.header = header(self.schema)
        # The partitioner of Java's clients, so that all records of a key stay in one order.
        self.producer = Producer({**KAFKA, "enable.idempotence": True, "partitioner": "murmur2_random"})
        if topic != "schemas":
            key = self.header[:1:-1].hex()
            Writer("schemas", "WriterSchema").send(key, {"json": json.dumps(self.schema)})

    def send(self, key, record):
        """Returns the record's (topic, partition, offset), once Kafka has it."""
        value = io.BytesIO()
        value.write(self.header)
        fastavro.schemaless_writer(value, self.schema, record)
        answers = []
        self.producer.produce(self.topic, value.getvalue(), key, on_delivery=lambda *answer: answers.append(answer))
        self.producer.flush()
        error, message = answers[0]
        if error:
            raise KafkaException(error)
        return message.topic(), message.partition(), message.offset()


class Reader:
    """Reads a topic from its beginning."""

    def __init__(self, topic, type_name):
        self.schema = load(type_name)
        self.writers = {header(self.schema): self.schema}
        self.consumer = Consumer({**KAFKA, "group.id": "unused", "enable.auto.commit": False})
        topic = PREFIX + topic
        partitions = self.consumer.list_topics(topic, timeout=15).topics[topic].partitions
        self.consumer.assign([TopicPartition(topic, each, OFFSET_BEGINNING) for each in partitions])

    def poll(self, key=None, timeout_s=0.2):
        """The records that have arrived: all, or those of one key."""
        for message in self.consumer.consume(500, timeout_s):
            if message.error():
                raise KafkaException(message.error())
            if message.value() and (key is None or message.key() == key.encode()):
                written = self.writer(message.value()[:10])
                yield fastavro.schemaless_reader(io.BytesIO(message.value()[10:]), written, self.schema)

    def writer(self, wanted):
        """Another version's schema is in the schemas topic before any record that uses it."""
        if wanted not in self.writers:
            for record in Reader("schemas", "WriterSchema").poll(timeout_s=5):
                schema = json.loads(record["json"])
                self.writers[header(schema)] = schema
        return self.writers[wanted]
