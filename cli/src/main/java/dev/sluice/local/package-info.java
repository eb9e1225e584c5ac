/** Kafka and Flink inside one process, on loopback. Internal. */
@NullMarked
package dev.sluice.local;

import org.jspecify.annotations.NullMarked;
