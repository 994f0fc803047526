-- name: last_admission
-- A prune may have dropped every row, and a number is never used twice.
SELECT max(coalesce((SELECT max(admission_id) FROM admission_log), 0),
           coalesce((SELECT max(last_position) FROM seal_log INDEXED BY checkpoints
                     WHERE is_checkpoint AND stream = 'admission'), 0));

-- name: add_admission
INSERT INTO admission_log
VALUES (:admission_id, :admitted_at, :review, :namespace, :pod, :is_named, :workload, :container,
        :step, :resource, :field, :old_value, :new_value, :applied, :reason, :detail);

-- name: add_admission_loss
INSERT INTO admission_loss_log (noted_at, lost, cause) VALUES (:now, :lost, :cause) RETURNING loss_id;
