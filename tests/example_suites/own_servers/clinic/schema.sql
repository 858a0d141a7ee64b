CREATE TYPE urgency AS ENUM ('routine', 'urgent');

CREATE TABLE owners (
    id serial PRIMARY KEY,
    name text NOT NULL,
    balance numeric NOT NULL DEFAULT 0
);

CREATE TABLE visits (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    owner_id integer NOT NULL REFERENCES owners,
    starts_at timestamptz NOT NULL UNIQUE,
    length interval NOT NULL DEFAULT '30 minutes',
    urgency urgency NOT NULL DEFAULT 'routine',
    symptoms text[] NOT NULL DEFAULT '{}',
    pet json,
    booked_on date NOT NULL DEFAULT CURRENT_DATE
);

CREATE TABLE invoices (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    visit_id bigint NOT NULL REFERENCES visits,
    amount numeric NOT NULL,
    issued_at timestamptz NOT NULL DEFAULT now()
);

CREATE FUNCTION charge() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE owners SET balance = balance + NEW.amount
    WHERE id = (SELECT owner_id FROM visits WHERE id = NEW.visit_id);
    RETURN NEW;
END;
$$;

CREATE TRIGGER charge AFTER INSERT ON invoices FOR EACH ROW EXECUTE FUNCTION charge();
