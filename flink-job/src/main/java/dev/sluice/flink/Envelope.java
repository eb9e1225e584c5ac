package dev.sluice.flink;

import org.jspecify.annotations.Nullable;

/**
 * A Kafka record as it travels between operators. A plain object to Flink, so that Kryo is not
 * needed; its value is Avro.
 */
public final class Envelope {
  static final int ANY_PARTITION = -1;

  public String topic = "";
  public int partition = ANY_PARTITION;
  public long offset;
  public long timeMs;
  public String key = "";
  public byte @Nullable [] value;

  public Envelope() {}

  static Envelope of(String topic, int partition, String key, byte @Nullable [] value) {
    Envelope envelope = new Envelope();
    envelope.topic = topic;
    envelope.partition = partition;
    envelope.key = key;
    envelope.value = value;
    return envelope;
  }

  Envelope at(long offset, long timeMs) {
    this.offset = offset;
    this.timeMs = timeMs;
    return this;
  }
}
