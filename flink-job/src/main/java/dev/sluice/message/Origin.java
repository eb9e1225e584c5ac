package dev.sluice.message;

/** Where an input record is. */
public record Origin(String topic, String topicId, int partition, long offset) {}
