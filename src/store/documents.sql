-- name: find_document
SELECT document_id FROM document_log WHERE digest = :digest AND body = :body;

-- name: add_document
INSERT INTO document_log (digest, body) VALUES (:digest, :body);

-- name: read_document
SELECT body FROM document_log WHERE document_id = :document_id;
